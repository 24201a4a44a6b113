#include "Load/Stock/Layout.h"
#include "Load/Stock/Counters.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/IndirectCallVisitor.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {

using Terms = SmallVectorImpl<StockLayout::Term>;
/// The position of the block that each terminator ended before any split.
using Positions = DenseMap<const Instruction *, unsigned>;

static void addBlock(BasicBlock &BB, const Positions &Known, Terms &Sum);

static void addEdge(Edge E, const Positions &Known, Terms &Sum) {
  if (auto Old = Known.find(E.From->getTerminator()); Old != Known.end())
    Sum.push_back({Old->second, E.Index});
  else
    addBlock(*E.From, Known, Sum);
}

static void addBlock(BasicBlock &BB, const Positions &Known, Terms &Sum) {
  if (auto Old = Known.find(BB.getTerminator()); Old != Known.end())
    Sum.push_back({Old->second, std::nullopt});
  else
    for (Edge In : edgesInto(BB))
      addEdge(In, Known, Sum);
}

static void addCounters(Function &F, FunctionAnalysisManager &FAM,
                        StockLayout &Layout) {
  Positions Known;
  for (auto [Index, BB] : enumerate(F))
    Known[BB.getTerminator()] = Index;
  splitAsStock(F, FAM);
  Layout.Hash =
      stockHashOf(F, FAM.getResult<TargetLibraryAnalysis>(F), /*IsCS=*/false);
  for (const StockCounter &C :
       placeCounters(F, FAM, /*CountsEntry=*/false, /*CountsLoops=*/false))
    if (C.Successor)
      addEdge({C.Block, *C.Successor}, Known, Layout.Counters.emplace_back());
    else
      addBlock(*C.Block, Known, Layout.Counters.emplace_back());
}

static void addSites(Function &F, const TargetLibraryInfo &Library,
                     StockLayout &Layout) {
  DenseMap<const Instruction *, StockLayout::Site> Own;
  for (auto [Index, BB] : enumerate(F))
    for (const ProfiledValue &Value : profiledValues(BB))
      Own[Value.User] = {unsigned(Index), Value.Ordinal};
  // A site that FlowKeep does not profile gets no values.
  StockLayout::Site None{unsigned(F.size()), 0};
  for (CallBase *Call : findIndirectCalls(F))
    Layout.Sites[0].push_back(Own.lookup_or(Call, None));
  for (Instruction *Call : findSizedCalls(F, Library))
    Layout.Sites[1].push_back(Own.lookup_or(Call, None));
}

StockLayout stockLayoutOf(Function &F, FunctionAnalysisManager &FAM) {
  StockLayout Layout;
  Layout.IsLocal = F.hasLocalLinkage();
  addSites(F, FAM.getResult<TargetLibraryAnalysis>(F), Layout);
  if (!hasIndirectBranch(F)) {
    addCounters(F, FAM, Layout);
    return Layout;
  }
  ValueToValueMapTy Copies;
  Function *Copy = CloneFunction(&F, Copies);
  addCounters(*Copy, FAM, Layout);
  FAM.clear(*Copy, Copy->getName());
  Copy->eraseFromParent();
  return Layout;
}

} // namespace flowkeep
