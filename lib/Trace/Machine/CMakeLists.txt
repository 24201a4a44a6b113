flowkeep_layer(FlowKeepTraceMachine USES_IR
  AArch64/Accesses.cpp
  AArch64/Opcodes.cpp
  AArch64/Probes.cpp
  FrameRules.cpp
  Groups.cpp
  MachineTrace.cpp
  TraceTarget.cpp
  X86/Accesses.cpp
  X86/Probes.cpp
)
