flowkeep_layer(FlowKeepProve USES_IR TOOL_ONLY
  Classes.cpp
  Cuts.cpp
  Invariant.cpp
  Operations.cpp
  Path.cpp
  Prove.cpp
  Trials.cpp
  Update.cpp
  Version.cpp
)
