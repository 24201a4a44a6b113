#include "Instrument/CounterPlacement.h"
#include "Profile/Leaks.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

bool CounterPlacement::callMayLeak(const Instruction &I) const {
  return mayLeak(I) && (returnsTwice(I) ||
                        !Tight.contains(cast<CallBase>(I).getCalledFunction()));
}

bool CounterPlacement::blockMayLeak(const BasicBlock &BB) const {
  return isa<UnreachableInst>(BB.getTerminator()) || Endless.contains(&BB) ||
         any_of(BB, [&](const Instruction &I) { return callMayLeak(I); });
}

CounterPlacement::CounterPlacement(Module &M, bool EveryEdge)
    : EveryEdge(EveryEdge) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.isInterposable() && !F.isPresplitCoroutine())
      Tight.insert(&F);

  for (Function &F : M) {
    df_iterator_default_set<BasicBlock *> Ending;
    for (BasicBlock &BB : F)
      if (succ_empty(&BB))
        for ([[maybe_unused]] BasicBlock *Earlier :
             inverse_depth_first_ext(&BB, Ending))
          ;
    for (BasicBlock &BB : F)
      if (!Ending.contains(&BB))
        Endless.insert(&BB);
  }

  // Start from the best case, and spread each leak to the callers.
  auto Leaks = [&](const BasicBlock &BB) {
    return blockMayLeak(BB) || BB.getTerminator()->mayThrow() ||
           BB.getTerminatingMustTailCall();
  };
  SmallVector<const Function *> Work;
  for (Function &F : M)
    if (any_of(F, Leaks))
      Work.push_back(&F);
  while (!Work.empty())
    if (const Function *F = Work.pop_back_val(); Tight.erase(F))
      for (const User *U : F->users())
        if (const auto *Call = dyn_cast<CallBase>(U);
            Call && Call->getCalledFunction() == F && mayLeak(*Call))
          Work.push_back(Call->getFunction());
}

CounterPlan CounterPlacement::plan(Function &F,
                                   FunctionAnalysisManager &FAM) const {
  CounterPlan Plan{
      F.getName().str(), belongsToUnit(F), shapeWithSignatures(F), {}, {}};
  SmallVector<BasicBlock *> Blocks(make_pointer_range(F));
  for (BasicBlock *BB : Blocks)
    Plan.MayLeak.push_back(EveryEdge || blockMayLeak(*BB));

  auto &Frequencies = FAM.getResult<BlockFrequencyAnalysis>(F);
  auto &Probabilities = FAM.getResult<BranchProbabilityAnalysis>(F);
  std::vector<TreeArc> Arcs;
  for (CounterEdge P : Plan.counterEdges()) {
    BasicBlock *BB = Blocks[P.Block];
    Wide Cost = Frequencies.getBlockFreq(BB).getFrequency();
    if (P.Kind == CounterEdge::Leak) {
      // Leaks cannot be counted. They all meet outside, so they form a tree.
      Cost = 4 * MaxCount;
    } else if (P.Kind == CounterEdge::Edge) {
      Cost = Probabilities.getEdgeProbability(BB, P.Successor)
                 .scale(uint64_t(Cost));
      // A counter on a critical edge also costs a jump.
      if (succ_size(BB) > 1 &&
          !Edge{BB, P.Successor}.target()->getSinglePredecessor())
        Cost *= 2;
    }
    Arcs.push_back(Plan.arcOf(P, Cost));
  }
  Plan.Counted = maxSpanningTree(Blocks.size() + 1, Arcs).flip();
  return Plan;
}

} // namespace flowkeep
