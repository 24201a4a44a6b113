flowkeep_layer(FlowKeepPlugin USES_IR
  Build.cpp
  Following.cpp
  Idle.cpp
  LinkWarning.cpp
  Parameters.cpp
  Passes.cpp
  Plugin.cpp
  Report.cpp
  Statistics.cpp
  StockLoading.cpp
)
