flowkeep_layer(FlowKeepTraceData
  SiteTables.cpp
  TraceReader.cpp
)
