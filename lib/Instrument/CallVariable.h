/// \file
/// Each thread has a variable in which a caller leaves the slot of its call,
/// for the callee to take. `runtime/Profile/CallSlot.c` owns it, and says why
/// it cannot be an ordinary thread-local variable.

#ifndef FLOWKEEP_LIB_INSTRUMENT_CALLVARIABLE_H
#define FLOWKEEP_LIB_INSTRUMENT_CALLVARIABLE_H

#include "Instrument/Probes.h"

namespace flowkeep {

void giveCallSlot(Prober &Probe, llvm::Value *Slot);
/// Returns the slot, or null, and clears the variable.
llvm::Value *takeCallSlot(Prober &Probe);

/// The functions above emit calls to the runtime. This replaces those in \p F
/// with inline code, where the target has it. It splits blocks.
void inlineCallVariable(Prober &Probe, llvm::Function &F);

} // namespace flowkeep

#endif
