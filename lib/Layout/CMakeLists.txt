flowkeep_layer(FlowKeepLayout
  Layout.cpp
  LocalSearch.cpp
  Partition.cpp
  PettisHansen.cpp
)
