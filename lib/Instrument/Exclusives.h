/// \file
/// Arm's exclusive store succeeds only if no other exclusive access has come
/// since its load. A probe makes such accesses, so one between the two would
/// keep their loop from ever ending.

#ifndef FLOWKEEP_LIB_INSTRUMENT_EXCLUSIVES_H
#define FLOWKEEP_LIB_INSTRUMENT_EXCLUSIVES_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace flowkeep {

/// Which exclusive accesses some code makes.
struct ExclusiveRole {
  bool Loads = false;
  bool Stores = false;
};

ExclusiveRole exclusiveRoleOf(llvm::StringRef Assembly);

enum class ExclusiveUse : uint8_t {
  /// Or each load and its store are in one piece of inline assembly.
  None,
  /// Other instructions of the function may come between the two.
  Within,
  /// The function, or a short one that it calls, has only one of the two.
  AcrossCalls,
};

ExclusiveUse findExclusiveUse(const llvm::Function &F);

} // namespace flowkeep

#endif
