flowkeep_layer(FlowKeepCodeGen USES_IR
  Lowering.cpp
  MachineCode.cpp
  Placement.cpp
  Sizes.cpp
)
