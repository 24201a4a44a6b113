#include "CodeGen/Lowering.h"
#include "CodeGen/Exemptions.h"
#include "CodeGen/Expansions.h"
#include "CodeGen/Placement.h"
#include "CodeGen/Tuning.h"
#include "Flow/Solver.h"
#include "Profile/Weights.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/PatternMatch.h"
#include <numeric>

using namespace llvm;

namespace flowkeep {

namespace {

/// The machine blocks that one IR block became, in order.
using Pieces = SmallVector<MachineBasicBlock *, 1>;

/// The flow through them, from the entry of the IR block to its successors.
class LoweredBlock {
public:
  LoweredBlock(const BasicBlock &BB, ArrayRef<MachineBasicBlock *> Blocks)
      : End(*BB.getTerminator()), Blocks(Blocks) {}

  bool repair(const SolverOptions &Options) {
    SmallVector<uint32_t, 2> Weights = readWeights(End);
    Total = std::accumulate(Weights.begin(), Weights.end(), uint64_t(0));
    if (!Total || !addArcs(Weights))
      return false;
    // A select may have been counted more coarsely than its branch.
    FlowGraph Plain = G;
    if (!addOperandCounts() || !solve(G, Options)) {
      G = std::move(Plain);
      if (!solve(G, Options))
        return false;
    }
    for (auto [MBB, First] : zip(Blocks, FirstArc))
      setProbabilities(*MBB, ArrayRef(G.Arcs).slice(First, MBB->succ_size()));
    return true;
  }

private:
  bool isHole(const MachineBasicBlock &From,
              const MachineBasicBlock &To) const {
    if (!isa<SwitchInst>(End) || To.getBasicBlock() != End.getSuccessor(0) ||
        &From == Blocks.front())
      return false;
    const MachineBasicBlock *Check = From.getSinglePredecessor();
    return (!From.empty() && From.back().isIndirectBranch()) ||
           (Check && Check->isSuccessor(&To));
  }

  bool addArcs(ArrayRef<uint32_t> Weights) {
    DenseMap<const MachineBasicBlock *, NodeId> Inner;
    for (MachineBasicBlock *MBB : Blocks)
      Inner[MBB] = G.addNode();
    SmallMapVector<const BasicBlock *, uint64_t, 4> Totals;
    for (auto [Index, Weight] : enumerate(Weights))
      Totals[End.getSuccessor(Index)] += Weight;
    DenseMap<const BasicBlock *, NodeId> Sinks;
    for (auto [Succ, Flow] : Totals)
      G.addArc(Sinks[Succ] = G.addNode(), FlowGraph::Outside,
               Count::exact(Flow));
    G.addArc(FlowGraph::Outside, Inner[Blocks.front()], Count::exact(Total));

    for (MachineBasicBlock *MBB : Blocks) {
      FirstArc.push_back(G.Arcs.size());
      for (MachineBasicBlock::succ_iterator Succ = MBB->succ_begin();
           Succ != MBB->succ_end(); ++Succ) {
        NodeId To = *Succ == Blocks.front() ? 0 : Inner.lookup(*Succ);
        To = To ? To : Sinks.lookup((*Succ)->getBasicBlock());
        if (!To)
          return false;
        // Probabilities that were rounded to nothing may still have to carry
        // flow.
        G.addArc(Inner[MBB], To, Count::unknown(),
                 MBB->getSuccProbability(Succ).getNumerator() + 1.0);
        if (isHole(*MBB, **Succ))
          G.Arcs.back().Plausibility = LoweringTuning::HolePlausibility;
      }
    }
    return true;
  }

  /// `select a, b, false` has counts for `a`, which say how often `b` is
  /// tested. Returns false if there are none to use.
  bool addOperandCounts() {
    using namespace PatternMatch;
    const auto *Branch = dyn_cast<BranchInst>(&End);
    if (!Branch)
      return false;
    SmallVector<size_t> Tests;
    for (auto [Index, MBB] : enumerate(Blocks))
      if (MBB->succ_size() > 1)
        Tests.push_back(Index);
    // From the last operand back, which is the order of a chain's nesting.
    SmallVector<const Instruction *> Chain;
    Value *First = Branch->getCondition(), *Left, *Right;
    bool IsAnd = match(First, m_LogicalAnd());
    while (IsAnd ? match(First, m_LogicalAnd(m_Value(Left), m_Value(Right)))
                 : match(First, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
      Chain.push_back(cast<Instruction>(First));
      First = Left;
    }
    if (Chain.size() + 1 != Tests.size())
      return false;
    bool Any = false;
    for (auto [Link, Test] : zip(reverse(Chain), Tests)) {
      SmallVector<uint32_t, 2> BySuccessor = readWeights(*Link);
      if (BySuccessor.empty() || !(BySuccessor[0] | BySuccessor[1]) ||
          Link->getParent() != End.getParent())
        continue;
      for (auto [Offset, Succ] : enumerate(Blocks[Test]->successors()))
        if (Succ != Blocks.front() && Succ->getBasicBlock() == End.getParent())
          G.Arcs[FirstArc[Test] + Offset].Flow =
              Count::exact(Count::exact(Total)
                               .share(Count::exact(BySuccessor[!IsAnd]),
                                      Count::exact(uint64_t(BySuccessor[0]) +
                                                   BySuccessor[1]))
                               .value());
      Any = true;
    }
    return Any;
  }

  static void setProbabilities(MachineBasicBlock &MBB,
                               ArrayRef<Arc> BySuccessor) {
    uint64_t Runs = 0;
    for (const Arc &Successor : BySuccessor)
      Runs += Successor.Flow.value();
    if (!Runs || BySuccessor.size() < 2 || !MBB.hasSuccessorProbabilities())
      return;
    for (auto [Offset, Successor] : enumerate(BySuccessor))
      MBB.setSuccProbability(std::next(MBB.succ_begin(), long(Offset)),
                             BranchProbability::getBranchProbability(
                                 Successor.Flow.value(), Runs));
    MBB.normalizeSuccProbs();
  }

  const Instruction &End;
  ArrayRef<MachineBasicBlock *> Blocks;
  uint64_t Total = 0;
  FlowGraph G;
  SmallVector<ArcId> FirstArc;
};

} // namespace

static bool repairBranches(MachineFunction &MF, const SolverOptions &Options) {
  MapVector<const BasicBlock *, Pieces> Lowered;
  for (MachineBasicBlock &MBB : MF)
    if (const BasicBlock *BB = MBB.getBasicBlock();
        BB && isa<BranchInst, SwitchInst>(BB->getTerminator()))
      Lowered[BB].push_back(&MBB);
  bool Changed = false;
  for (auto &[BB, Blocks] : Lowered)
    if (Blocks.size() > 1)
      Changed |= LoweredBlock(*BB, Blocks).repair(Options);
  return Changed;
}

namespace {

class LoweringRepair : public MachineFunctionPass {
public:
  static char ID;
  using Repair = std::function<bool(MachineFunction &)>;
  LoweringRepair(bool AllProfiled, Repair Run)
      : MachineFunctionPass(ID), AllProfiled(AllProfiled), Run(std::move(Run)) {
  }

  StringRef getPassName() const override { return "FlowKeep lowering repair"; }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    return F.getEntryCount() && isPlaced(F, AllProfiled) &&
           !isExempt(F, MachinePass::LoweringRepair) && !skipFunction(F) &&
           Run(MF);
  }

private:
  bool AllProfiled;
  Repair Run;
};

} // namespace

char LoweringRepair::ID;

void addLoweringRepair(TargetPassConfig &Passes, bool AllProfiled,
                       const SolverOptions &Options) {
  if (Passes.getOptLevel() == CodeGenOptLevel::None)
    return;
  Passes.insertPass(
      &FinalizeISelID,
      new LoweringRepair(AllProfiled, [Options](MachineFunction &MF) {
        bool Changed = repairDivisions(MF);
        return repairBranches(MF, Options) || Changed;
      }));
  // The first anchor after the target's own if-conversion and its reverse.
  Passes.insertPass(&EarlyMachineLICMID,
                    new LoweringRepair(AllProfiled, repairSelects));
  // The last anchor before placement, when all pseudo-instructions are gone.
  Passes.insertPass(&GCMachineCodeAnalysisID,
                    new LoweringRepair(AllProfiled, repairVariadicEntry));
}

} // namespace flowkeep
