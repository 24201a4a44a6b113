/// \file
/// Makes up a profile, so that IR without one can be audited. It is a sum of
/// walks, each of which is a run without undefined behaviour.

#ifndef FLOWKEEP_LIB_AUDIT_INVENT_H
#define FLOWKEEP_LIB_AUDIT_INVENT_H

#include "Audit/Walk/Walker.h"

namespace flowkeep {

/// A function that was not judged, and why.
struct Skipped {
  std::string Function;
  std::string Reason;
};

/// Whether another module, or a call through a pointer, could run \p F.
bool isEntryPoint(const llvm::Function &F);

/// Replaces the profile of \p M with the sum of \p Walks, each taken as many
/// \p Times as is given for it.
void storeWalks(llvm::Module &M, llvm::ArrayRef<Walk> Walks,
                llvm::ArrayRef<uint64_t> Times);

/// Whether \p M has entry counts, but only ratios as weights, as in most tests
/// that are written by hand. Such a profile proves nothing about a branch.
bool hasOnlyRatios(llvm::Module &M);

/// Replaces any profile that \p M has with one that keeps the probabilities of
/// its weights. One seed gives one profile. Returns the functions that it
/// leaves without a run.
std::vector<Skipped> inventProfile(llvm::Module &M, uint64_t Seed);

} // namespace flowkeep

#endif
