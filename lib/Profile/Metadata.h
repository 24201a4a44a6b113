/// \file
/// Counts as `!flowkeep` metadata. docs/formats.md describes it.

#ifndef FLOWKEEP_LIB_PROFILE_METADATA_H
#define FLOWKEEP_LIB_PROFILE_METADATA_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace flowkeep {

struct StoredProfile {
  enum StateT : uint8_t {
    Absent,
    Present,    ///< Written for this CFG. Not yet checked in any other way.
    Stale,      ///< The CFG has changed since.
    Unreadable, ///< Malformed, or of a newer version.
  };
  StateT State;
  /// Has counts only if they are `Present`.
  FunctionProfile Profile;
};

StoredProfile readStoredProfile(llvm::Function &F);

/// Whether \p F has stored counts, in whatever state.
bool hasStoredCounts(const llvm::Function &F);

/// Why stale or unreadable counts cannot be used.
llvm::StringRef describe(StoredProfile::StateT State);

/// Writes the counts, `!prof` and the entry count. \p P must be complete.
void storeProfile(const FunctionProfile &P);

/// Makes the counts `Absent`, and leaves `!prof`.
void dropStoredCounts(llvm::Function &F);

/// Removes the counts, and weights that came from a profile.
void clearCounts(llvm::Instruction &I);
/// The same for every instruction, and the entry count.
void clearProfile(llvm::Function &F);

} // namespace flowkeep

#endif
