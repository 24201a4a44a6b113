flowkeep_layer(FlowKeepCodeGen USES_IR
  Lowering.cpp
  MachineCode.cpp
  Placement.cpp
  Sizes.cpp
  Trace/Groups.cpp
  Trace/MachineTrace.cpp
  Trace/X86Accesses.cpp
  Trace/X86Probes.cpp
)
