flowkeep_layer(FlowKeepTraceIR USES_IR
  Accesses.cpp
  TraceGen.cpp
  Traced.cpp
)
