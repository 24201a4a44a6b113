flowkeep_layer(FlowKeepTransforms USES_IR
  BlockPlacement.cpp
  FoldRemarks.cpp
  SimplifyCFG.cpp
)
