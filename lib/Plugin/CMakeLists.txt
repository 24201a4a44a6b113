flowkeep_layer(FlowKeepPlugin USES_IR
  Following.cpp
  Parameters.cpp
  Passes.cpp
  Plugin.cpp
  Report.cpp
)
