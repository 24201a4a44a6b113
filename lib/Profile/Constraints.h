/// \file
/// Carries a function's CFG, counts and weights into flow constraints, and
/// their solution back.

#ifndef FLOWKEEP_LIB_PROFILE_CONSTRAINTS_H
#define FLOWKEEP_LIB_PROFILE_CONSTRAINTS_H

#include "flowkeep/Flow/FlowConstraints.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace flowkeep {

/// The graph of \p F. Flow may end where it reaches an `unreachable`.
FlowConstraints constraintsFor(const llvm::Function &F);

/// A branch on a constant takes one successor only.
void stateConstantBranches(const llvm::Function &F, FlowConstraints &S);

/// States the exact counts and the floors of \p P. What it estimates of flow
/// into and out of the function is fixed.
void stateFacts(FunctionProfile &P, FlowConstraints &S);
/// States its other estimates.
void stateEstimates(FunctionProfile &P, FlowConstraints &S);

/// Makes a prior of \p Counts, unless the weights of \p BB round to them and so
/// are the finer of the two.
void suggestCounts(const llvm::BasicBlock &BB, llvm::ArrayRef<Count> Counts,
                   FlowConstraints &S);
/// Gives each open branch that has no prior one from its weights, or else from
/// LLVM's static guess.
void suggestWeights(llvm::Function &F, FlowConstraints &S);
constexpr llvm::StringRef WeightsSource = "branch weights",
                          StaticGuessSource = "LLVM's static guess";

/// Copies the solved counts to the blocks of \p P. Selects are left alone.
void takeSolution(const FlowConstraints &S, FunctionProfile &P);

} // namespace flowkeep

#endif
