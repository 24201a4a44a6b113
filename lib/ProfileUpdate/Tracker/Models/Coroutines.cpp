/// \file
/// Splitting a coroutine makes functions that resume or destroy it. Each starts
/// with a switch to the suspend points, and those know how often they were
/// resumed and destroyed.

#include "Profile/Constraints.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace flowkeep {

/// How often the suspend point that \p BB leads to went on as it does here.
static uint64_t runsFrom(BasicBlock *BB, const Change &Split) {
  SmallDenseMap<Value *, Value *, 4> Incoming;
  for (unsigned Jump = 0;
       Jump != SearchLimits::DispatchJumps && BB->getSingleSuccessor();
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
  for (auto [Case, Taken] : zip(Suspend->Constants, Suspend->Counts))
    if (Case == Result)
      return Taken.valueOr(0);
  return 0;
}

/// Weighs the branches that lead from \p BB to the suspend points, and returns
/// how often they ran. The final suspend point is tested apart, before the
/// rest.
static double weighDispatch(BasicBlock *BB, const Change &Split, unsigned Depth,
                            FlowConstraints &S) {
  BasicBlock *Start = BB;
  for (unsigned Jump = 0;
       Jump != SearchLimits::DispatchJumps && BB->getSingleSuccessor(); ++Jump)
    BB = BB->getSingleSuccessor();
  if (!Depth || Split.branchCopiedTo(*BB))
    return double(runsFrom(Start, Split));
  SmallVector<double> Taken;
  for (BasicBlock *Succ : successors(BB))
    Taken.push_back(weighDispatch(Succ, Split, Depth - 1, S));
  S.prior(BB->getNumber(), Taken);
  return sum_of(Taken, 0.0);
}

void stateCoroutinePart(Function &Part, const Change &Split,
                        FlowConstraints &S) {
  S.setSource({"coroutines"});
  auto Calls = uint64_t(weighDispatch(&Part.front(), Split, /*Depth=*/2, S));
  // Where the suspend points cannot tell, each coroutine comes here once.
  S.equal(S.block(Part.front().getNumber()),
          Count::estimated(Calls ? Calls : Split.Old.Calls.valueOr(0)),
          FlowConstraints::Fixed);
  stateConstantBranches(Part, S);
}

} // namespace flowkeep
