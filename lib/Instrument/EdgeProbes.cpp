#include "Instrument/Probes.h"
#include "Profile/Sites.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CFG.h"

using namespace llvm;

namespace flowkeep {

void insertEdgeProbes(Prober &Probe, ArrayRef<BasicBlock *> Blocks,
                      const CounterPlan &Plan, Counters CounterEdges,
                      uint64_t FirstSelect) {
  // Where an edge cannot be split, a phi in its target picks the counter.
  MapVector<BasicBlock *, DenseMap<BasicBlock *, uint64_t>> Unsplittable;
  uint64_t Next = CounterEdges.First;
  for (auto [Index, P] : enumerate(Plan.counterEdges())) {
    if (!Plan.Counted[Index])
      continue;
    uint64_t Counter = Next++;
    BasicBlock &BB = *Blocks[P.Block];
    if (P.Kind == CounterEdge::Entry) {
      Probe.SetInsertPoint(BB.getFirstNonPHIOrDbgOrAlloca());
    } else if (P.Kind == CounterEdge::Exit) {
      Probe.moveToExit(BB);
    } else if (Edge E{&BB, P.Successor}; !Probe.moveOnto(E)) {
      // An indirectbr may list a block twice. Its flow is the first entry's.
      if (GetSuccessorNumber(&BB, E.target()) == E.Index)
        Unsplittable[E.target()][&BB] = Counter;
      continue;
    }
    Probe.increment(CounterEdges.Base, Probe.getInt64(Counter));
  }

  Next = FirstSelect;
  for (BasicBlock *BB : Blocks)
    for (SelectInst &Select : countedSelects(*BB)) {
      Probe.SetInsertPoint(&Select);
      Value *Chosen = Probe.CreateZExt(
          Probe.CreateFreeze(Select.getCondition()), Probe.getInt64Ty());
      Probe.increment(&Probe.Unit.data(),
                      Probe.getInt64(std::exchange(Next, Next + 2)), Chosen);
    }

  for (auto &Join : Unsplittable) {
    Value *Counter = Probe.byPredecessor(*Join.first, [&](BasicBlock *Pred) {
      return Join.second.lookup(Pred);
    });
    Probe.SetInsertPoint(Join.first->getFirstInsertionPt());
    Probe.increment(CounterEdges.Base, Counter);
  }
}

} // namespace flowkeep
