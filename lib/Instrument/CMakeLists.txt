flowkeep_layer(FlowKeepInstrument USES_IR
  CallVariable.cpp
  ContextProbes.cpp
  CounterPlacement.cpp
  EdgeProbes.cpp
  Exclusives.cpp
  Increments.cpp
  PathProbes.cpp
  Probes.cpp
  ProcessProbes.cpp
  ProfileGen.cpp
  TailCalls.cpp
  TripProbes.cpp
  Unit.cpp
  ValueProbes.cpp
)
