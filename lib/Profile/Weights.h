/// \file
/// Keeps `!prof` in step with the counts.

#ifndef FLOWKEEP_LIB_PROFILE_WEIGHTS_H
#define FLOWKEEP_LIB_PROFILE_WEIGHTS_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace flowkeep {

/// The branch weights of \p I. Empty unless it has one for each successor.
llvm::SmallVector<uint32_t, 2> readWeights(const llvm::Instruction &I);

/// \p I is a terminator or a select, and \p BySuccessor its counts. As in a
/// stock profile, what never ran gets no weights, but keeps those of
/// `llvm.expect`. Returns whether the weights changed.
bool writeWeights(llvm::Instruction &I, llvm::ArrayRef<Count> BySuccessor);

/// Gives a two-way branch these probabilities, whatever it had.
void writeProbabilities(llvm::Instruction &I, double True, double False);

/// Whether \p I has the weights that writeWeights() would leave. Small
/// estimates are mostly rounding, so any weights that round to them will do.
bool weightsAgree(const llvm::Instruction &I,
                  llvm::ArrayRef<Count> BySuccessor);

/// Whether writeWeights() would drop the weights of \p I, or shift its
/// probabilities by more than a hundredth.
bool changesProbabilities(const llvm::Instruction &I,
                          llvm::ArrayRef<Count> BySuccessor);

/// For a function without a profile, whose weights give probabilities and no
/// more: updates the weights of \p I if it has some and its probabilities have
/// changed.
void refreshProbabilities(llvm::Instruction &I,
                          llvm::ArrayRef<Count> BySuccessor);

/// Scales the value profile or the call count of \p Call, if it has one, to \p
/// Runs. An estimate of none would erase the values, and is not written.
void refreshCallProfile(llvm::CallBase &Call, Count Runs);

void writeEntryCount(llvm::Function &F, Count Calls);
bool entryCountAgrees(const llvm::Function &F, Count Calls);

} // namespace flowkeep

#endif
