#include "Load/Stock/Annotated.h"
#include "Profile/Import.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Sites.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

/// As if each count of \p P had had a counter.
static FunctionCounters asCounters(FunctionProfile &P) {
  FunctionCounters Found{&P.function(), FunctionCounters::Fits};
  Found.Trust = FunctionCounters::Derived;
  for (BasicBlock &BB : P.function()) {
    Found.Counters.push_back({&BB, std::nullopt, P.count(BB).value()});
    for (auto [Index, Taken] : enumerate(P.at(BB).Edges))
      Found.Counters.push_back({&BB, unsigned(Index), Taken.value()});
    for (SelectInst &Select : countedSelects(BB))
      if (Count Chosen = P.counts(Select).True; Chosen.isExact())
        Found.Selects.emplace_back(&Select, Chosen.value());
  }
  return Found;
}

StockCounts proveAnnotated(Module &M, FunctionAnalysisManager &FAM) {
  std::vector<FunctionCounters> All;
  bool IsConfirmed = false;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (!F.getEntryCount() || hasStoredCounts(F) ||
        F.hasAvailableExternallyLinkage() || F.isPresplitCoroutine()) {
      All.push_back({&F, FunctionCounters::Uncounted});
      continue;
    }
    // The weights of front-end and coverage profiles never balance, and those
    // that a pass has damaged seldom do.
    FunctionProfile P = importWeights(F, WithoutZ3);
    if (!isAllExact(P))
      return {};
    IsConfirmed |= hasBranchWeights(F);
    All.push_back(asCounters(P));
  }
  if (!IsConfirmed)
    return {};
  StockCounts Counts = deriveCounts(M, All, FAM);
  erase_if(Counts.Profiles, [](FunctionProfile &P) { return !isAllExact(P); });
  return Counts;
}

} // namespace flowkeep
