#include "Transforms/BlockPlacement.h"
#include "Profile/Import.h"
#include "Profile/Network.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/CFG.h"
#include "llvm/Support/FormatVariadic.h"

#define DEBUG_TYPE "block-placement"

using namespace llvm;

namespace flowkeep {

LayoutGraph layoutGraphOf(const FunctionProfile &P) {
  constexpr uint64_t BytesPerInstruction = 4;
  Function &F = P.function();
  std::vector<uint64_t> Position(F.getMaxBlockNumber());
  for (auto [Index, BB] : enumerate(F))
    Position[BB.getNumber()] = Index;

  LayoutGraph G;
  for (BasicBlock &BB : F) {
    BlockCounts Counts = P.counts(BB);
    G.Sizes.push_back(BytesPerInstruction * BB.size());
    G.Counts.push_back(
        std::max(Counts.Executions.value(), Counts.outflow().valueOr(0)));
    SmallMapVector<BasicBlock *, uint64_t, 4> Taken;
    for (auto [Succ, C] : zip(successors(&BB), Counts.Edges))
      Taken[Succ] += C.value();
    for (auto [Succ, Total] : Taken)
      G.Jumps.push_back(
          {Position[BB.getNumber()], Position[Succ->getNumber()], Total});
  }
  return G;
}

PreservedAnalyses BlockPlacementPass::run(Function &F,
                                          FunctionAnalysisManager &FAM) const {
  if (F.hasOptNone() || &F.front() == &F.back())
    return PreservedAnalyses::all();
  OptimizationRemarkEmitter Remarks(&F);
  const FunctionProfile &P = FAM.getResult<ProfileAnalysis>(F);
  bool Ran = any_of(F, [&](BasicBlock &BB) { return P.count(BB).valueOr(0); });
  bool GoesByWeights = !Ran && !P.entryCount().isExact() && hasBranchWeights(F);
  if (!P.hasCounts() && !GoesByWeights) {
    Remarks.emit([&] {
      return OptimizationRemarkMissed(DEBUG_TYPE, "NoProfile",
                                      F.getSubprogram(), &F.front())
             << "left the blocks of " << ore::NV("Function", &F)
             << " alone: it has no profile";
    });
    return PreservedAnalyses::all();
  }
  if (!Ran && !GoesByWeights)
    return PreservedAnalyses::all();

  // No analysis reads it.
  F.addFnAttr(PlacementAttribute);
  LayoutGraph G = GoesByWeights ? layoutGraphOf(estimateFromWeights(
                                      F, Count::exact(NominalCalls), WithoutZ3))
                                : layoutGraphOf(P);
  BlockOrder Order = computeLayout(G, Algorithm);
  if (is_sorted(Order))
    return PreservedAnalyses::all();
  SmallVector<BasicBlock *> Blocks(make_pointer_range(F));
  for (auto [Previous, Next] : zip(Order, drop_begin(Order)))
    Blocks[Next]->moveAfter(Blocks[Previous]);

  Remarks.emit([&] {
    auto Score = [](double Value) { return formatv("{0:f0}", Value).str(); };
    return OptimizationRemark(DEBUG_TYPE, "Reordered", &F)
           << "reordered " << ore::NV("Blocks", G.size()) << " blocks of "
           << ore::NV("Function", &F) << ", "
           << ore::NV("ColdBlocks", count(G.Counts, 0))
           << " of them cold; ext-TSP score "
           << ore::NV("ScoreBefore",
                      Score(codelayout::calcExtTspScore(G.Sizes, G.Jumps)))
           << " -> " << ore::NV("ScoreAfter", Score(layoutScore(G, Order)));
  });
  return PreservedAnalyses::allInSet<CFGAnalyses>().preserve<ProfileAnalysis>();
}

} // namespace flowkeep
