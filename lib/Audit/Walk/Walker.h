/// \file
/// Interprets a function on made-up inputs, and counts where it goes. Each walk
/// is a run that a program which calls the function could have.

#ifndef FLOWKEEP_LIB_AUDIT_WALK_WALKER_H
#define FLOWKEEP_LIB_AUDIT_WALK_WALKER_H

#include "Audit/Walk/Inputs.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace flowkeep {

struct Walk {
  /// A select or terminator with the index of a successor, or a block with one
  /// of these.
  using Site = std::pair<const llvm::Value *, int>;
  enum : int8_t { Entered = -1, Returned = -2, Leaked = -3 };

  llvm::MapVector<Site, uint64_t> Counts;
  /// Why it is no run, such as "has undefined behaviour". Empty if it is one.
  llvm::StringRef Failure;
  int64_t Steps = 0;
};

const llvm::Function *functionOf(Walk::Site Where);

class Walker {
public:
  Walker(llvm::Module &M, uint64_t Seed);

  /// Uses the values that \p Given has, and adds those that it lacks.
  Walk walk(llvm::Function &F, Inputs &Given, int64_t MaxSteps);

private:
  class Run;

  /// Each instruction has probabilities of its own. With \p ByWeights they are
  /// those of its weights, if it has some.
  unsigned draw(const llvm::Instruction &I, bool ByWeights);
  llvm::ArrayRef<llvm::Constant *> landmarksOf(llvm::Function &F);

  llvm::TargetLibraryInfoImpl LibraryOfTarget;
  llvm::TargetLibraryInfo Library;
  Evaluator Machine;
  std::mt19937_64 Random;
  llvm::DenseMap<std::pair<const llvm::Instruction *, unsigned>,
                 llvm::SmallVector<uint64_t, 2>>
      Thresholds;
  llvm::DenseMap<const llvm::Function *, std::vector<llvm::Constant *>>
      Landmarks;
};

/// The weights of \p I, unless they are all zero or come from `llvm.expect`.
llvm::SmallVector<uint32_t, 2> measuredWeights(const llvm::Instruction &I);

} // namespace flowkeep

#endif
