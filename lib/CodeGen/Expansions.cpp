#include "CodeGen/Expansions.h"
#include "CodeGen/Tuning.h"
#include "Profile/Weights.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

/// \p Head has two successors, and may have no probabilities at all.
static void setProbability(MachineBasicBlock &Head, MachineBasicBlock &Side,
                           BranchProbability Chance) {
  MachineBasicBlock *Other =
      *Head.succ_begin() == &Side ? *Head.succ_rbegin() : *Head.succ_begin();
  while (!Head.succ_empty())
    Head.removeSuccessor(Head.succ_begin());
  Head.addSuccessor(&Side, Chance);
  Head.addSuccessor(Other, Chance.getCompl());
}

/// Returns the block that either runs \p Side or skips it, within one IR block.
static MachineBasicBlock *branchAround(MachineBasicBlock &Side) {
  MachineBasicBlock *Head = Side.getSinglePredecessor(),
                    *Join = Side.getSingleSuccessor();
  return Head && Join && Head->succ_size() == 2 && Head->isSuccessor(Join) &&
                 Head->getBasicBlock() == Side.getBasicBlock() && !Side.empty()
             ? Head
             : nullptr;
}

bool repairSelects(MachineFunction &MF) {
  DenseMap<std::pair<const BasicBlock *, const Value *>, BranchProbability>
      Chosen;
  for (const Instruction &I : instructions(MF.getFunction()))
    if (isa<SelectInst>(I))
      if (SmallVector<uint32_t, 2> BySuccessor = readWeights(I);
          !BySuccessor.empty() && (BySuccessor[0] | BySuccessor[1]))
        for (auto [Successor, Weight] : enumerate(BySuccessor))
          if (const auto *Load =
                  dyn_cast<LoadInst>(I.getOperand(1 + Successor)))
            Chosen[{I.getParent(), Load->getPointerOperand()}] =
                BranchProbability::getBranchProbability(
                    Weight, uint64_t(BySuccessor[0]) + BySuccessor[1]);

  bool Changed = false;
  for (MachineBasicBlock &Side : MF) {
    MachineBasicBlock *Head = branchAround(Side);
    if (!Head || !Side.front().hasOneMemOperand())
      continue;
    auto Found = Chosen.find(
        {Side.getBasicBlock(), Side.front().memoperands().front()->getValue()});
    if (Found == Chosen.end())
      continue;
    setProbability(*Head, Side, Found->second);
    Changed = true;
  }
  return Changed;
}

/// Whether \p BB is the fast path that `bypassSlowDivision` makes.
static bool dividesNarrowly(const BasicBlock &BB) {
  using namespace PatternMatch;
  const BasicBlock *Head = BB.getSinglePredecessor();
  return Head && readWeights(*Head->getTerminator()).empty() &&
         any_of(BB, [](const Instruction &I) {
           return match(&I, m_ZExt(m_CombineOr(m_UDiv(m_Value(), m_Value()),
                                               m_URem(m_Value(), m_Value()))));
         });
}

bool repairDivisions(MachineFunction &MF) {
  bool Changed = false;
  for (MachineBasicBlock &Fast : MF)
    if (MachineBasicBlock *Head = Fast.getSinglePredecessor();
        Head && Head->succ_size() == 2 && Fast.getBasicBlock() &&
        Head->getBasicBlock() != Fast.getBasicBlock() &&
        dividesNarrowly(*Fast.getBasicBlock())) {
      setProbability(
          *Head, Fast,
          BranchProbability(1, LoweringTuning::RareOneIn).getCompl());
      Changed = true;
    }
  return Changed;
}

/// The calls in this module say how often that is. Others are taken for one
/// more call, which seldom does.
static BranchProbability chanceOfVectorArguments(const Function &F) {
  uint64_t Passing = 1, All = LoweringTuning::RareOneIn;
  for (const User *U : F.users())
    if (const auto *Call = dyn_cast<CallBase>(U);
        Call && Call->getCalledOperand() == &F) {
      All += LoweringTuning::RareOneIn;
      if (any_of(Call->args(), [](const Value *Argument) {
            return Argument->getType()->isFloatingPointTy() ||
                   Argument->getType()->isVectorTy();
          }))
        Passing += LoweringTuning::RareOneIn;
    }
  return BranchProbability::getBranchProbability(Passing, All);
}

bool repairVariadicEntry(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (!F.isVarArg() ||
      MF.getTarget().getTargetTriple().getArch() != Triple::x86_64)
    return false;
  for (MachineBasicBlock *Side : MF.front().successors())
    if (branchAround(*Side) &&
        all_of(*Side, [](const MachineInstr &MI) { return MI.mayStore(); })) {
      setProbability(MF.front(), *Side, chanceOfVectorArguments(F));
      return true;
    }
  return false;
}

} // namespace flowkeep
