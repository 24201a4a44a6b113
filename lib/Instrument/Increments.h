/// \file
/// Probes first count with `atomicrmw`. Once a function has them all, they are
/// made as cheap as they can be while staying exact.

#ifndef FLOWKEEP_LIB_INSTRUMENT_INCREMENTS_H
#define FLOWKEEP_LIB_INSTRUMENT_INCREMENTS_H

#include "Instrument/Probes.h"

namespace flowkeep {

/// Has short loops count in registers, and add to memory as they exit.
void promoteIncrements(Prober &Probe, llvm::Function &F,
                       llvm::FunctionAnalysisManager &FAM);

/// Drops the lock from each increment for as long as the process has one
/// thread, where the target allows that.
void lowerIncrements(Prober &Probe);

} // namespace flowkeep

#endif
