flowkeep_layer(FlowKeepPlugin USES_IR
  Build.cpp
  Following.cpp
  LinkWarning.cpp
  Parameters.cpp
  Passes.cpp
  Plugin.cpp
  Report.cpp
)
