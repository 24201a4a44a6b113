#include "Profile/Sites.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

bool isRealCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm();
}

std::optional<unsigned> constantSuccessor(const Instruction &Terminator) {
  auto *Known = isa<BranchInst, SwitchInst>(Terminator)
                    ? dyn_cast<ConstantInt>(Terminator.getOperand(0))
                    : nullptr;
  if (!Known)
    return std::nullopt;
  const auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  return Switch ? Switch->findCaseValue(Known)->getSuccessorIndex()
                : Known->isZero();
}

SmallVector<Edge, 4> edgesInto(BasicBlock &BB) {
  SmallVector<Edge, 4> Edges;
  SmallPtrSet<BasicBlock *, 4> Seen;
  for (BasicBlock *Pred : predecessors(&BB))
    if (Seen.insert(Pred).second)
      for (auto [Index, Succ] : enumerate(successors(Pred)))
        if (Succ == &BB)
          Edges.push_back({Pred, unsigned(Index)});
  return Edges;
}

BitVector reachableBlocks(const Function &F) {
  BitVector Seen(F.getMaxBlockNumber());
  SmallVector<const BasicBlock *, 32> Work{&F.getEntryBlock()};
  Seen.set(Work.front()->getNumber());
  while (!Work.empty())
    for (const BasicBlock *Succ : successors(Work.pop_back_val()))
      if (!Seen[Succ->getNumber()]) {
        Seen.set(Succ->getNumber());
        Work.push_back(Succ);
      }
  return Seen;
}

std::string SiteNames::of(const Value &V, const Function &F) {
  if (V.hasName())
    return V.getName().str();
  Slots.incorporateFunction(F);
  return std::to_string(Slots.getLocalSlot(&V));
}

std::string SiteNames::way(const Instruction &I, unsigned Successor) {
  if (isa<BranchInst, SelectInst>(I))
    return Successor ? "false" : "true";
  const auto *Switch = dyn_cast<SwitchInst>(&I);
  if (!Switch)
    return "to " + of(*I.getSuccessor(Successor));
  return Successor ? "case " + toString((Switch->case_begin() + (Successor - 1))
                                            ->getCaseValue()
                                            ->getValue(),
                                        10, /*Signed=*/true)
                   : "default";
}

std::string SiteNames::text(const Instruction &I) {
  std::string Text;
  raw_string_ostream OS(Text);
  Slots.incorporateFunction(*I.getFunction());
  if (!I.getType()->isVoidTy())
    OS << '%' << of(I) << " = ";
  OS << I.getOpcodeName() << ' ';
  SmallVector<const Value *, 3> Operands(I.operand_values());
  if (isa<SwitchInst>(I))
    Operands.truncate(2);
  // A branch holds its targets in reverse.
  if (isa<BranchInst>(I))
    std::reverse(Operands.begin() + 1, Operands.end());
  interleaveComma(Operands, OS, [&](const Value *Operand) {
    Operand->printAsOperand(OS, /*PrintType=*/true, Slots);
  });
  return isa<SwitchInst>(I) ? Text + " [...]" : Text;
}

const DILocation *sourceLocation(const Instruction &I) {
  for (const Instruction *At = &I; At; At = At->getPrevNode())
    if (const DILocation *Loc = At->getDebugLoc(); Loc && Loc->getLine())
      return Loc;
  return nullptr;
}

std::string SiteNames::place(const Instruction &I) {
  std::string Text;
  raw_string_ostream OS(Text);
  if (const DILocation *Loc = sourceLocation(I))
    OS << Loc->getFilename() << ':' << Loc->getLine() << ": ";
  OS << "function '" << I.getFunction()->getName() << "', block '"
     << of(*I.getParent()) << "'";
  return Text;
}

} // namespace flowkeep
