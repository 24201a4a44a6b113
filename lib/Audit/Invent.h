/// \file
/// Makes up a profile, so that IR without one can be audited.
///
/// The counts are those of random walks through the module. A walk computes
/// what it can from constants, and remembers what it has chosen for the rest.
/// So flow balances, calls agree with entry counts, a constant trip count is
/// kept, and a condition that is tested twice comes out the same.

#ifndef FLOWKEEP_LIB_AUDIT_INVENT_H
#define FLOWKEEP_LIB_AUDIT_INVENT_H

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// Replaces any profile that \p M has. One seed gives one profile.
void inventProfile(llvm::Module &M, uint64_t Seed);

} // namespace flowkeep

#endif
