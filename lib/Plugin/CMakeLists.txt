flowkeep_layer(FlowKeepPlugin USES_IR
  Parameters.cpp
  Passes.cpp
  Plugin.cpp
  Report.cpp
)
