/// \file
/// llc -load FlowKeep.so -flowkeep-trace=machine app.bc
///
/// Records every memory access of the machine code. It runs when registers,
/// frames and the order of blocks are final, so it changes none of them.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_MACHINETRACE_H
#define FLOWKEEP_LIB_TRACE_MACHINE_MACHINETRACE_H

#include "Trace/IR/Traced.h"

namespace llvm {
class TargetMachine;
class TargetPassConfig;
} // namespace llvm

namespace flowkeep {

/// Fails if the target is not supported.
llvm::Error addMachineTracing(llvm::TargetPassConfig &Passes,
                              const llvm::TargetMachine &TM,
                              const TraceFilter &Filter);

} // namespace flowkeep

#endif
