/// \file
/// Stable identities for branches, loops and calls, as `!flowkeep.origin`.
///
/// An origin is given at load time and is copied with its instruction. An edit
/// that changes what a branch tests drops it, and with it whatever evidence has
/// been attached to that origin.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_ORIGIN_H
#define FLOWKEEP_LIB_PROFILEUPDATE_ORIGIN_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class Loop;
class MDNode;
} // namespace llvm

namespace flowkeep {

struct Origin {
  struct Site {
    uint64_t Function; ///< Its GUID.
    uint64_t Index;    ///< Among its branches and calls when it was loaded.

    bool operator==(const Site &Other) const {
      return Function == Other.Function && Index == Other.Index;
    }
  };

  /// The instruction, and then the calls that inlined it, innermost first.
  llvm::SmallVector<Site, 2> Chain;
};

/// Marks the branches and calls that may have run.
void assignOrigins(const FunctionProfile &P);

std::optional<Origin> originOf(const llvm::Instruction &I);
/// A loop is known by the earliest of its exit tests, which rotation keeps.
std::optional<Origin> originOf(const llvm::Loop &L);

/// Replaces the origin of \p I, or removes it.
void setOrigin(llvm::Instruction &I, const std::optional<Origin> &From);

} // namespace flowkeep

#endif
