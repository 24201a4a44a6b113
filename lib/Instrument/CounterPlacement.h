/// \file
/// Decides which edges get a counter.

#ifndef FLOWKEEP_LIB_INSTRUMENT_COUNTERPLACEMENT_H
#define FLOWKEEP_LIB_INSTRUMENT_COUNTERPLACEMENT_H

#include "ProfileData/Shape.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

class CounterPlacement {
public:
  CounterPlacement(llvm::Module &M, bool EveryEdge);

  CounterPlan plan(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) const;

  /// As mayLeak(), but it knows the bodies of the module's functions.
  bool callMayLeak(const llvm::Instruction &I) const;

private:
  bool blockMayLeak(const llvm::BasicBlock &BB) const;

  bool EveryEdge;
  /// The blocks that reach no end of their function. A signal may still end it.
  llvm::DenseSet<const llvm::BasicBlock *> Endless;
  /// The functions of the module that return exactly once from every call.
  /// Calls to them need no leak edge, and so no counter to measure it.
  llvm::DenseSet<const llvm::Function *> Tight;
};

} // namespace flowkeep

#endif
