#include "Profile/Decisions.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace flowkeep {

/// Anything further from a condition is a leaf, which bounds all recursion.
constexpr unsigned MaxHeight = 16;

unsigned DecisionRecorder::nodeFor(Value *V, unsigned Depth) {
  if (auto Known = NodeNumbers.find(V); Known != NodeNumbers.end())
    return Known->second;
  Decisions::Node New{0, 0, V->getType(), dyn_cast<ConstantInt>(V)};
  unsigned Height = 0;
  if (isa<PHINode>(V)) {
    New.Opcode = Instruction::PHI;
  } else if (Depth != MaxHeight &&
             isa<BinaryOperator, CastInst, CmpInst, FreezeInst, SelectInst>(
                 V)) {
    auto *I = cast<Instruction>(V);
    for (Value *Operand : I->operand_values())
      Height = std::max(
          Height,
          1 + Heights[New.Operands.emplace_back(nodeFor(Operand, Depth + 1))]);
    New.Opcode = I->getOpcode();
    New.Predicate = isa<CmpInst>(I) ? cast<CmpInst>(I)->getPredicate() : 0;
  }
  if (Height > MaxHeight) {
    New = {0, 0, V->getType()};
    Height = 0;
  }
  Result.Nodes.push_back(std::move(New));
  Values.emplace_back(V);
  Heights.push_back(Height);
  return NodeNumbers[V] = Result.Nodes.size() - 1;
}

void DecisionRecorder::completePhis() {
  for (; NumComplete != Values.size(); ++NumComplete) {
    auto *Phi = dyn_cast<PHINode>(static_cast<Value *>(Values[NumComplete]));
    if (!Phi)
      continue;
    Result.Blocks[BlockNumbers.at(Phi->getParent())].Phis.push_back(
        NumComplete);
    for (auto [Incoming, From] : zip(Phi->incoming_values(), Phi->blocks())) {
      unsigned Operand = nodeFor(Incoming);
      Result.Nodes[NumComplete].Operands.push_back(Operand);
      Result.Nodes[NumComplete].From.push_back(BlockNumbers.at(From));
    }
  }
}

DecisionRecorder::DecisionRecorder(ArrayRef<BasicBlock *> All)
    : Blocks(All.begin(), All.end()) {
  for (auto [Index, BB] : enumerate(All))
    BlockNumbers[BB] = Index;
  for (BasicBlock *BB : All) {
    Instruction *Last = BB->getTerminator();
    Decisions::Block B{Last->getOpcode()};
    for (BasicBlock *Target : successors(BB))
      B.Targets.push_back(BlockNumbers.at(Target));
    if (auto *Switch = dyn_cast<SwitchInst>(Last))
      for (const auto &Case : Switch->cases())
        B.Cases.push_back(Case.getCaseValue());
    if (B.Targets.size() > 1)
      B.Condition = nodeFor(
          isa<BranchInst, SwitchInst>(Last) ? Last->getOperand(0) : Last);
    Result.Blocks.push_back(std::move(B));
  }
  completePhis();
}

void DecisionRecorder::linkTo(DecisionRecorder &Later) {
  for (auto [N, Now] : zip(Result.Nodes, Values))
    // A value that nothing uses any more is replaced by poison.
    if (Now && !isa<UndefValue>(Now) && (!N.Opcode || !N.From.empty()))
      N.Successor = Later.nodeFor(Now);
  Later.completePhis();
  for (auto [B, Now] : zip(Result.Blocks, Blocks))
    if (auto Found = Later.BlockNumbers.find(Now);
        Now && Found != Later.BlockNumbers.end())
      B.Successor = Found->second;
}

} // namespace flowkeep
