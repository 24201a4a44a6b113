/// \file
/// What LLVM's own loader leaves for later passes, besides weights.

#include "Load/Sources.h"
#include "Profile/Metadata.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"

using namespace llvm;

namespace flowkeep {

void addProfileHints(const FunctionProfile &P,
                     const ProfileSummaryInfo &Summary,
                     FunctionAnalysisManager &FAM, bool Late) {
  Function &F = P.function();
  uint64_t Hottest = 0;
  for (BasicBlock &BB : F)
    Hottest = std::max(Hottest, P.count(BB).value());
  if (!Late && Hottest && Summary.isHotCount(P.entryCount().value()))
    F.addFnAttr(Attribute::InlineHint);
  else if (!Late && Summary.isColdCount(Hottest) &&
           !F.hasFnAttribute(Attribute::Hot))
    F.addFnAttr(Attribute::Cold);
  if (!Hottest)
    return;
  ReversePostOrderTraversal<const Function *> Order(&F);
  if (none_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)) &&
      !containsIrreducibleCFG<const BasicBlock *>(
          Order, FAM.getResult<LoopAnalysis>(F)))
    return;

  // Probabilities alone cannot say how flow divides among the entries of such a
  // loop.
  BlockFrequencyInfo &Frequencies = FAM.getResult<BlockFrequencyAnalysis>(F);
  for (BasicBlock &BB : F)
    if (Frequencies.isIrrLoopHeader(&BB) || BB.hasAddressTaken())
      setIrrLoopHeaderMetadata(F.getParent(), BB.getTerminator(),
                               P.count(BB).value());
}

void addProfileHints(Module &M, FunctionAnalysisManager &FAM, bool Late) {
  ProfileSummaryInfo Summary(M);
  for (Function &F : M)
    if (auto [State, P] = readStoredProfile(F);
        State == StoredProfile::Present) {
      FAM.invalidate(F, PreservedAnalyses::none());
      addProfileHints(P, Summary, FAM, Late);
    }
}

} // namespace flowkeep
