/// \file
/// Splitting a coroutine makes functions that resume or destroy it. Each starts
/// with a switch to the suspend points, and those know how often they were
/// resumed and destroyed.

#include "Profile/Import.h"
#include "Profile/Network.h"
#include "Profile/Weights.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace flowkeep {

/// Blocks that only jump on are followed this far.
constexpr unsigned MaxJumps = 8;

/// How often the suspend point that \p BB leads to went on as it does here.
static uint64_t runsFrom(BasicBlock *BB, const Change &Split) {
  BasicBlock *From = nullptr;
  for (unsigned Jump = 0; Jump != MaxJumps && BB->getSingleSuccessor(); ++Jump)
    From = std::exchange(BB, BB->getSingleSuccessor());
  const OldBranch *Suspend = Split.branchCopiedTo(*BB);
  if (!Suspend || !From || !isa<SwitchInst>(BB->back()))
    return 0;
  Value *Result = conditionOf(BB->back())->DoPHITranslation(BB, From);
  for (auto [Case, Taken] : zip(Suspend->Constants, Suspend->Ways))
    if (Case == Result)
      return Taken.valueOr(0);
  return 0;
}

/// Weighs the branches that lead from \p BB to the suspend points, and returns
/// how often they ran. The final suspend point is tested apart, before the
/// rest.
static uint64_t weighDispatch(BasicBlock *BB, const Change &Split,
                              unsigned Depth) {
  BasicBlock *Start = BB;
  for (unsigned Jump = 0; Jump != MaxJumps && BB->getSingleSuccessor(); ++Jump)
    BB = BB->getSingleSuccessor();
  if (!Depth || Split.branchCopiedTo(*BB))
    return runsFrom(Start, Split);
  SmallVector<Count> Taken;
  for (BasicBlock *Succ : successors(BB))
    Taken.push_back(Count::exact(weighDispatch(Succ, Split, Depth - 1)));
  writeWeights(BB->back(), Taken);
  return sum(Taken).value_or(Count::unknown()).valueOr(0);
}

FunctionProfile followCoroutinePart(Function &Part, const Change &Split) {
  constexpr unsigned MaxDepth = 2;
  return estimateFromWeights(
      Part, Count::estimated(weighDispatch(&Part.front(), Split, MaxDepth)),
      WithoutZ3);
}

} // namespace flowkeep
