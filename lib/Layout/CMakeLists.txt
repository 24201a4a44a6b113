flowkeep_layer(FlowKeepLayout
  Layout.cpp
  MachineGraph.cpp
  Matcher.cpp
  PathCover.cpp
  PettisHansen.cpp
  Tails.cpp
)
