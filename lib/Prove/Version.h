/// \file
/// A function before or after the pass, with what the prover asks about it.

#ifndef FLOWKEEP_LIB_PROVE_VERSION_H
#define FLOWKEEP_LIB_PROVE_VERSION_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/IR/Dominators.h"

namespace flowkeep {

/// The successors of terminators that have several, and the arms of selects,
/// numbered in the order of the function.
class Columns {
public:
  explicit Columns(const llvm::Function &F);

  static unsigned numWays(const llvm::Instruction &I);
  unsigned of(const llvm::Instruction &I, unsigned Successor) const {
    return First.lookup(&I) + Successor;
  }
  size_t size() const { return All.size(); }

  std::vector<std::pair<const llvm::Instruction *, unsigned>> All;

private:
  llvm::DenseMap<const llvm::Instruction *, unsigned> First;
};

struct Version {
  Version(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

  /// An event is what no correct pass may add, drop or reorder: a volatile
  /// access, or a call that may have any effect.
  bool isEvent(const llvm::Instruction &I) const;

  /// A number for \p V that is the same on every path.
  unsigned numberOf(const llvm::Value &V) {
    return Numbers.try_emplace(&V, Numbers.size()).first->second;
  }

  llvm::Function &F;
  const llvm::DominatorTree &Dominators;
  const llvm::TargetLibraryInfo &Library;
  llvm::BatchAAResults Aliases;
  Columns Edges;
  /// Callees whose calls are no events, though they look so here.
  llvm::StringSet<> Silent;

private:
  llvm::DenseMap<const llvm::Value *, unsigned> Numbers;
};

/// Makes the two agree on which calls are events.
void agreeOnEvents(Version &Before, Version &After);

} // namespace flowkeep

#endif
