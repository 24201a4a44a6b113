flowkeep_layer(FlowKeepCodeGen USES_IR
  MachineCode.cpp
  Placement.cpp
  Sizes.cpp
)
