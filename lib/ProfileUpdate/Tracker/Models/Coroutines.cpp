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
  SmallDenseMap<Value *, Value *, 4> Incoming;
  for (unsigned Jump = 0; Jump != MaxJumps && BB->getSingleSuccessor();
       ++Jump) {
    BasicBlock *From = std::exchange(BB, BB->getSingleSuccessor());
    for (PHINode &Phi : BB->phis())
      Incoming[&Phi] = Phi.getIncomingValueForBlock(From);
  }
  const OldBranch *Suspend = Split.branchCopiedTo(*BB);
  Value *Result = conditionOf(BB->back());
  if (!Suspend || !Result)
    return 0;
  if (auto *Compare = dyn_cast<ICmpInst>(Result))
    Result = Compare->getOperand(0);
  Result = Incoming.lookup_or(Result, Result);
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
  // A suspend point that this part can only resume from is now a constant.
  for (BasicBlock &BB : Part)
    if (std::optional<unsigned> Only = constantSuccessor(BB.back())) {
      SmallVector<Count> Taken(succ_size(&BB), Count::zero());
      Taken[*Only] = Count::exact(1);
      writeWeights(BB.back(), Taken);
    }
  uint64_t Calls = weighDispatch(&Part.front(), Split, MaxDepth);
  // Where the suspend points cannot tell, each coroutine comes here once.
  return estimateFromWeights(
      Part, Count::estimated(Calls ? Calls : Split.Old.Calls.valueOr(0)),
      WithoutZ3);
}

} // namespace flowkeep
