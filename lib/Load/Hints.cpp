/// \file
/// What LLVM's own loader leaves for later passes, besides weights.

#include "Load/Sources.h"
#include "Profile/LoopHints.h"
#include "Profile/Metadata.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Module.h"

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
  if (Hottest)
    addHeaderWeights(P, FAM);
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
