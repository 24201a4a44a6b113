flowkeep_layer(FlowKeepEvidence USES_IR
  Contexts.cpp
  Evidence.cpp
  Fit.cpp
  Origin.cpp
  TripCounts.cpp
)
