/// \file
/// Inserts the code that counts. Each kind of probe has a file of its own.

#ifndef FLOWKEEP_LIB_TRANSFORMS_INSTRUMENT_PROBES_H
#define FLOWKEEP_LIB_TRANSFORMS_INSTRUMENT_PROBES_H

#include "ProfileData/PathRecords.h"
#include "Transforms/Instrument/Unit.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// Emits at its insertion point.
class Prober : public llvm::IRBuilder<> {
public:
  Prober(UnitBuilder &Unit, bool IsAtomic);

  /// Adds one to a word of the unit's data.
  void increment(llvm::Value *Word);
  /// Has the runtime's function \p Name count \p Key in the table at \p Word.
  void countInTable(llvm::StringRef Name, uint64_t Word, llvm::Value *Key);

  /// Moves to code that runs just when \p E is taken, and splits the edge if it
  /// must. Returns false if it cannot.
  bool moveOnto(Edge E);
  /// Moves to the last place where code can go before \p BB returns.
  void moveToExit(llvm::BasicBlock &BB);
  /// A new phi in \p BB, with a number for each predecessor.
  llvm::Value *
  byPredecessor(llvm::BasicBlock &BB,
                llvm::function_ref<uint64_t(llvm::BasicBlock *)> NumberFor);

  UnitBuilder &Unit;

private:
  bool IsAtomic;
  llvm::MDNode *AliasTag = nullptr;
};

/// A probe is a side effect. If a function still claimed to have none, calls to
/// it could be merged or hoisted, and its counts would be false.
void admitSideEffects(llvm::Function &F);

/// \p Blocks are those that the function had when the plan was made. \p First
/// is the word of its first counter.
void insertEdgeProbes(Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                      const CounterPlan &Plan, uint64_t First);

/// \p Heat is a guess at how often an edge is taken.
void insertPathProbes(
    Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
    const PathPlan &Plan,
    llvm::function_ref<uint64_t(unsigned Block, unsigned Way)> Heat);

void insertValueProbes(Prober &Probe, llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                       const FunctionName &Name, const Shape &CFG);

/// Lets the runtime name the functions that \p M may have called indirectly.
void addCallTargets(UnitBuilder &Unit, llvm::Module &M, const UnitName &Name);

} // namespace flowkeep

#endif
