flowkeep_layer(FlowKeepCodeGen USES_IR
  Exemptions.cpp
  Expansions.cpp
  FunctionOrder.cpp
  Lowering.cpp
  MachineCode.cpp
  Placement.cpp
  Sizes.cpp
  Splitting.cpp
)
