/// \file
/// What LLVM's own loader leaves for later passes, besides weights.

#include "ProfileUpdate/Metadata.h"
#include "Transforms/Load/ProfileLoad.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"

using namespace llvm;

namespace flowkeep {

void addProfileHints(Module &M, FunctionAnalysisManager &FAM, bool Late) {
  ProfileSummaryInfo Summary(M);
  for (Function &F : M) {
    auto [State, P] = readStoredProfile(F);
    if (State != StoredProfile::Present)
      continue;
    uint64_t Hottest = 0;
    for (BasicBlock &BB : F)
      Hottest = std::max(Hottest, P.count(BB).value());
    if (!Late && Hottest && Summary.isHotCount(P.entryCount().value()))
      F.addFnAttr(Attribute::InlineHint);
    else if (!Late && Summary.isColdCount(Hottest) &&
             !F.hasFnAttribute(Attribute::Hot))
      F.addFnAttr(Attribute::Cold);
    if (!Hottest)
      continue;

    // Odds alone cannot say how flow divides among the entries of such a loop.
    FAM.invalidate(F, PreservedAnalyses::none());
    BlockFrequencyInfo &Frequencies = FAM.getResult<BlockFrequencyAnalysis>(F);
    for (BasicBlock &BB : F)
      if (Frequencies.isIrrLoopHeader(&BB) || BB.hasAddressTaken())
        setIrrLoopHeaderMetadata(&M, BB.getTerminator(), P.count(BB).value());
  }
}

} // namespace flowkeep
