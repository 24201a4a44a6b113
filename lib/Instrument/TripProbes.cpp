/// \file
/// A loop counts its back edges in a register, and each exit puts that number
/// in a bin.

#include "Instrument/Probes.h"
#include "Instrument/Tuning.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"

using namespace llvm;

namespace flowkeep {

/// Each block's first edge, by block number.
static std::vector<unsigned> numberEdges(Function &F) {
  std::vector<unsigned> First(F.getMaxBlockNumber());
  unsigned Next = 0;
  for (BasicBlock &BB : F)
    First[BB.getNumber()] = std::exchange(Next, Next + succ_size(&BB));
  return First;
}

std::vector<LoopPlan> planLoops(Function &F, LoopInfo &Loops) {
  std::vector<unsigned> First = numberEdges(F), Position(First.size());
  for (auto [Index, BB] : enumerate(F))
    Position[BB.getNumber()] = Index;
  std::vector<LoopPlan> Plans;
  SmallPtrSet<const BasicBlock *, 8> Suspended = findSuspendedBlocks(F);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (any_of(L->blocks(),
               [&](BasicBlock *BB) { return Suspended.contains(BB); }))
      continue;
    LoopPlan Plan{Position[L->getHeader()->getNumber()], {}, {}};
    for (Edge In : edgesInto(*L->getHeader()))
      if (!L->contains(In.From))
        Plan.Entries.push_back(First[In.From->getNumber()] + In.Index);
    LoopBlocksRPO Order(L);
    Order.perform(&Loops);
    for (BasicBlock *BB : Order)
      if (isa<BranchInst, SwitchInst>(BB->getTerminator()) &&
          Loops.getLoopFor(BB) == L)
        for (auto [Successor, Succ] : enumerate(successors(BB)))
          if (!L->contains(Succ) && Plan.Exits.size() != ProbeTuning::MaxExits)
            Plan.Exits.push_back(First[BB->getNumber()] + Successor);
    if (!Plan.Exits.empty())
      Plans.push_back(std::move(Plan));
  }
  return Plans;
}

void insertTripProbes(Prober &Probe, ArrayRef<BasicBlock *> Blocks,
                      ArrayRef<LoopPlan> Loops, Counters Bins) {
  std::vector<Edge> Edges;
  for (BasicBlock *BB : Blocks)
    for (unsigned Successor : seq(succ_size(BB)))
      Edges.push_back({BB, Successor});

  // Every phi is complete before any edge is split.
  SmallVector<Value *> Trips;
  for (const LoopPlan &L : Loops) {
    BasicBlock *Header = Blocks[L.Header];
    PHINode *Taken =
        PHINode::Create(Probe.getInt64Ty(), 2, "", Header->begin());
    Probe.SetInsertPoint(Header->getFirstInsertionPt());
    Value *Next = Probe.CreateAdd(Taken, Probe.getInt64(1));
    SmallPtrSet<BasicBlock *, 2> Outside;
    for (unsigned Entry : L.Entries)
      Outside.insert(Edges[Entry].From);
    for (BasicBlock *Pred : predecessors(Header))
      Taken->addIncoming(Outside.contains(Pred) ? Probe.getInt64(0) : Next,
                         Pred);
    Trips.push_back(Taken);
  }

  for (auto [L, Taken] : zip(Loops, Trips))
    for (unsigned Exit : L.Exits) {
      uint64_t First = std::exchange(Bins.First, Bins.First + TripBins);
      if (!Probe.moveOnto(Edges[Exit]))
        continue;
      Value *Large =
          Probe.CreateOr(Probe.CreateAnd(Taken, SmallTrips - 1), SmallTrips);
      Value *Bin = Probe.CreateBinaryIntrinsic(Intrinsic::umin, Taken, Large);
      Probe.increment(Bins.Base, Probe.CreateAdd(Bin, Probe.getInt64(First)));
    }
}

} // namespace flowkeep
