/// \file
/// An edge runs as often as the evidence says that its original did, in that
/// inline context and on those trips.

#include "Evidence/Evidence.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Tuning.h"

using namespace llvm;

namespace flowkeep {

void stateEvidence(Function &F, Evidence &Known, Count Calls,
                   FlowConstraints &S) {
  // Otherwise its calls are no longer those that were measured.
  bool MayProve =
      Calls.isExact() && Calls == Known.exactEntries(InlineContext::of(F));
  S.setSource({"evidence"});
  SmallVector<Measured, 2> Edges;
  for (BasicBlock &BB : F) {
    // The contexts count the block that a call was in, which may have leaked.
    if (MayProve && !S.mayLeak(BB.getNumber()))
      for (Instruction &Call : make_filter_range(BB, isRealCall))
        for (const Origin &From : originsOf(Call))
          if (From.IsExact)
            S.equal(S.block(BB.getNumber()), Known.exactCalls(From));
    if (S.numSuccessors(BB.getNumber()) < 2 || isa<CallBase>(BB.back()))
      continue;
    Edges.clear();
    for (const Origin &From : originsOf(BB.back()))
      Edges.push_back(
          {Known.count(From), From.IsFirm, MayProve && Known.isExact(From)});
    stateMeasured(S, BB.getNumber(), Edges);
  }
}

} // namespace flowkeep
