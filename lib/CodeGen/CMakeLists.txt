flowkeep_layer(FlowKeepCodeGen USES_IR
  Expansions.cpp
  FunctionOrder.cpp
  Lowering.cpp
  MachineCode.cpp
  Placement.cpp
  Sizes.cpp
  Splitting.cpp
)
