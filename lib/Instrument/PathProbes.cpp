/// \file
/// A register adds up the steps of the path so far. Each block has a *bias*, by
/// which the register falls short there. It is chosen so that the hottest edge
/// into the block needs no addition, and is made up for where a path ends.

#include "Instrument/Probes.h"
#include "Instrument/Tuning.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace flowkeep {

namespace {

class PathProber {
public:
  PathProber(Prober &Probe, ArrayRef<BasicBlock *> Blocks, const PathPlan &Plan)
      : Probe(Probe), Blocks(Blocks), Plan(Plan), Numbers(Plan.numbering()),
        Bias(Blocks.size()),
        IsHashed(Numbers.size() > ProbeTuning::MaxPathsInArray),
        First(IsHashed ? Probe.Unit.addSource(FlowKeepPathRecord,
                                              FlowKeepPathTable, Plan.encode())
                       : Probe.Unit.addSource(FlowKeepPathRecord, FlowKeepArray,
                                              Plan.encode(), Numbers.size())) {}

  void chooseBiases(function_ref<uint64_t(unsigned, unsigned)> Heat) {
    std::vector<std::optional<uint64_t>> Hottest(Blocks.size());
    for (unsigned Block : Numbers.order()) {
      if (!Hottest[Block])
        Bias[Block] = Numbers.startOf(Block).value_or(0);
      for (auto [Successor, A] : enumerate(Numbers.arcsOf(Block)))
        if (!A.IsCut && Hottest[A.Target] < Heat(Block, Successor)) {
          Hottest[A.Target] = Heat(Block, Successor);
          Bias[A.Target] = Bias[Block] + A.Step;
        }
    }
  }

  void run() {
    Probe.SetInsertPoint(Blocks.front()->begin());
    Register = Probe.CreateAlloca(Probe.getInt64Ty());
    Probe.CreateStore(Probe.getInt64(0), Register);
    // Code for an edge goes in front of what a block already has.
    for (unsigned Block : Numbers.order())
      probeBlock(Block);
    for (unsigned Block : Numbers.order())
      for (auto [Successor, A] : enumerate(Numbers.arcsOf(Block)))
        probeEdge({Blocks[Block], unsigned(Successor)}, effectOf(Block, A));
    for (auto &[Join, Effects] : Unsplittable)
      probeJoin(*Join, Effects);
    DominatorTree Dominators(*Blocks.front()->getParent());
    PromoteMemToReg(Register, Dominators);
  }

private:
  struct Effect {
    uint64_t Add = 0;
    /// If it is set, the path ends, and the register gets this value.
    std::optional<uint64_t> Restart;
  };

  Effect effectOf(unsigned Block, const PathNumbering::Arc &A) const {
    if (!A.IsCut)
      return {Bias[Block] + A.Step - Bias[A.Target], std::nullopt};
    return {Bias[Block] + A.Step,
            Numbers.startOf(A.Target).value_or(0) - Bias[A.Target]};
  }

  Value *registerPlus(Value *Amount) {
    return Probe.CreateAdd(Probe.CreateLoad(Probe.getInt64Ty(), Register),
                           Amount);
  }

  void count(Value *Number) {
    if (IsHashed)
      Probe.countInTable("__flowkeep_path", &Probe.Unit.pathTables(), First,
                         Number);
    else
      Probe.increment(Probe.CreateAdd(Number, Probe.getInt64(First)));
  }

  void probeBlock(unsigned Block) {
    BasicBlock &BB = *Blocks[Block];
    // No register can be trusted when setjmp returns again, or while a
    // coroutine is suspended.
    if (Plan.MustStart[Block]) {
      Probe.SetInsertPoint(Block ? BB.getFirstInsertionPt()
                                 : std::next(Register->getIterator()));
      Probe.CreateStore(Probe.getInt64(0), Register);
    }
    if (!succ_empty(&BB))
      return;
    if (Plan.CFG.Blocks[Block].Exits)
      Probe.moveToExit(BB);
    else
      Probe.SetInsertPoint(Block ? BB.getFirstInsertionPt()
                                 : std::next(Register->getIterator()));
    // It ends in a call that does not return, so it is counted first.
    bool IsKnown = Block == 0 || Plan.MustStart[Block];
    count(IsKnown ? Probe.getInt64(Bias[Block])
                  : registerPlus(Probe.getInt64(Bias[Block])));
  }

  void probeEdge(Edge E, Effect What) {
    if (!What.Add && !What.Restart)
      return;
    if (!Probe.moveOnto(E)) {
      if (GetSuccessorNumber(E.From, E.target()) == E.Index)
        Unsplittable[E.target()][E.From] = What;
      return;
    }
    Value *Sum = registerPlus(Probe.getInt64(What.Add));
    if (What.Restart)
      count(Sum);
    Probe.CreateStore(What.Restart ? Probe.getInt64(*What.Restart) : Sum,
                      Register);
  }

  /// Phis say what the edge that was taken would have done.
  void probeJoin(BasicBlock &Join,
                 const DenseMap<BasicBlock *, Effect> &Effects) {
    std::optional<uint64_t> Restart;
    for (const Effect &What : make_second_range(Effects))
      Restart = What.Restart ? What.Restart : Restart;
    Value *Amount = Probe.byPredecessor(
        Join, [&](BasicBlock *Pred) { return Effects.lookup(Pred).Add; });
    Probe.SetInsertPoint(Join.getFirstInsertionPt());
    Value *Sum = registerPlus(Amount);
    if (Restart) {
      Value *Ends = Probe.CreateIsNotNull(
          Probe.byPredecessor(Join, [&](BasicBlock *Pred) {
            return Effects.lookup(Pred).Restart.has_value();
          }));
      if (IsHashed)
        count(Probe.CreateSelect(Ends, Sum, Probe.getInt64(FLOWKEEP_NO_PATH)));
      else
        Probe.increment(Probe.CreateSelect(
            Ends, Probe.CreateAdd(Sum, Probe.getInt64(First)),
            Probe.getInt64(0)));
      Sum = Probe.CreateSelect(Ends, Probe.getInt64(*Restart), Sum);
    }
    Probe.CreateStore(Sum, Register);
  }

  Prober &Probe;
  ArrayRef<BasicBlock *> Blocks;
  const PathPlan &Plan;
  PathNumbering Numbers;
  std::vector<uint64_t> Bias;
  bool IsHashed;
  uint64_t First;
  AllocaInst *Register = nullptr;
  MapVector<BasicBlock *, DenseMap<BasicBlock *, Effect>> Unsplittable;
};

} // namespace

void insertPathProbes(Prober &Probe, ArrayRef<BasicBlock *> Blocks,
                      const PathPlan &Plan,
                      function_ref<uint64_t(unsigned, unsigned)> Heat) {
  PathProber Paths(Probe, Blocks, Plan);
  Paths.chooseBiases(Heat);
  Paths.run();
}

} // namespace flowkeep
