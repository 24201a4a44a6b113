flowkeep_layer(FlowKeepPlugin USES_IR
  Keep.cpp
  Parameters.cpp
  Passes.cpp
  Plugin.cpp
  Report.cpp
)
