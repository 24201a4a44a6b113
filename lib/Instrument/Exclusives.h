/// \file
/// Arm's exclusive store succeeds only if no other exclusive access has come
/// since its load. A probe makes such accesses, so one between the two would
/// keep their loop from ever ending.

#ifndef FLOWKEEP_LIB_INSTRUMENT_EXCLUSIVES_H
#define FLOWKEEP_LIB_INSTRUMENT_EXCLUSIVES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Module;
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
  /// It holds only one of the two, or is called between them, or calls a
  /// function that holds one.
  AcrossCalls,
};

/// A function that is absent has `None`.
using ExclusiveUses = llvm::DenseMap<const llvm::Function *, ExclusiveUse>;
ExclusiveUses findExclusiveUses(const llvm::Module &M);

} // namespace flowkeep

#endif
