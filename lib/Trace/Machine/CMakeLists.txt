flowkeep_layer(FlowKeepTraceMachine USES_IR
  Groups.cpp
  MachineTrace.cpp
  X86Accesses.cpp
  X86Probes.cpp
)
