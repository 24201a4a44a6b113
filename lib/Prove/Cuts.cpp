#include "Prove/Cuts.h"
#include "Prove/Origins.h"
#include "Prove/Tuning.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"

using namespace llvm;

namespace flowkeep {

namespace {

class Cutter {
public:
  Cutter(const Version &Before, const Version &After,
         const InstructionSet &Banned)
      : Before(Before), Banned(Banned) {
    for (const Instruction &I : instructions(After.F))
      ++Copies[originOf(I)];
  }

  void cutLoops() {
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(Before.F, BackEdges);
    for (auto [Latch, Header] : BackEdges) {
      // The blocks that each trip passes.
      SmallVector<const BasicBlock *> Passed{Latch};
      while (Passed.back() != Header &&
             Before.Dominators.dominates(Header, Latch))
        Passed.push_back(
            Before.Dominators[Passed.back()]->getIDom()->getBlock());
      Passed.push_back(Header);
      const Instruction *Best = nullptr;
      for (const BasicBlock *BB : reverse(Passed))
        for (const Instruction &I : *BB)
          if (rank(I) > (Best ? rank(*Best) : Unfit))
            Best = &I;
      if (Best)
        Cuts.insert(Best);
    }
  }

  void limitPaths() {
    DenseMap<const BasicBlock *, uint64_t> Paths{{&Before.F.front(), 1}};
    for (const BasicBlock *BB : ReversePostOrderTraversal(&Before.F)) {
      uint64_t Own = Paths[BB];
      for (const Instruction &I : *BB) {
        if (Own > ProveTuning::PathsPerSegment && rank(I) != Unfit)
          Cuts.insert(&I);
        if (Cuts.contains(&I))
          Own = 1;
        else if (isa<SelectInst>(I))
          Own = SaturatingAdd(Own, Own);
      }
      for (const BasicBlock *Succ : successors(BB))
        Paths[Succ] = SaturatingAdd(Paths[Succ], Own);
    }
  }

  InstructionSet Cuts;

private:
  enum Rank : uint8_t { Unfit, Copied, Single, Store, Event, Chosen };

  Rank rank(const Instruction &I) const {
    if (Cuts.contains(&I))
      return Chosen;
    if (I.isTerminator() || Banned.contains(&I))
      return Unfit;
    if (Before.isEvent(I))
      return Event;
    unsigned Number = Copies.lookup(originOf(I));
    if (!Number || isa<StoreInst>(I))
      return Number ? Store : Unfit;
    return Number == 1 ? Single : Copied;
  }

  const Version &Before;
  const InstructionSet &Banned;
  DenseMap<const MDNode *, unsigned> Copies;
};

} // namespace

InstructionSet chooseCuts(const Version &Before, const Version &After,
                          const InstructionSet &Banned) {
  Cutter C(Before, After, Banned);
  C.cutLoops();
  C.limitPaths();
  return std::move(C.Cuts);
}

} // namespace flowkeep
