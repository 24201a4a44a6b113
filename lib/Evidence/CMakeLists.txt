flowkeep_layer(FlowKeepEvidence USES_IR
  Contexts.cpp
  Evidence.cpp
  Origin.cpp
  Shares.cpp
  TripCounts.cpp
)
