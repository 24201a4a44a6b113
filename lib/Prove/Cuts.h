/// \file
/// Chooses the instructions after which a function is cut into segments that
/// have no cycle and few paths. A good cut runs exactly as often as its copies
/// in the other version do, so instructions with side effects come first.

#ifndef FLOWKEEP_LIB_PROVE_CUTS_H
#define FLOWKEEP_LIB_PROVE_CUTS_H

#include "Prove/Version.h"

namespace flowkeep {

using InstructionSet = llvm::SmallPtrSet<const llvm::Instruction *, 16>;

/// In \p Before. A loop in which all is \p Banned gets none.
InstructionSet chooseCuts(const Version &Before, const Version &After,
                          const InstructionSet &Banned);

} // namespace flowkeep

#endif
