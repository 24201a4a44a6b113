/// \file
/// Gives a function one `ret` and one `resume`, so that the branches above them
/// come to share a destination.

#include "Transforms/SimplifyCFG/Folds.h"

using namespace llvm;

namespace flowkeep {

static bool canLeaveElsewhere(const BasicBlock &BB) {
  return !BB.getTerminatingMustTailCall() &&
         !BB.getTerminatingDeoptimizeCall() &&
         none_of(BB.getTerminator()->operand_values(),
                 [](const Value *V) { return V->getType()->isTokenTy(); });
}

bool mergeReturns(Function &F, FoldContext &C) {
  bool Changed = false;
  for (unsigned Opcode : {Instruction::Ret, Instruction::Resume}) {
    SmallVector<BasicBlock *> Exits;
    for (BasicBlock &BB : F)
      if (BB.getTerminator()->getOpcode() == Opcode && canLeaveElsewhere(BB))
        Exits.push_back(&BB);
    if (Exits.size() > 1) {
      C.Editor.mergeExits(Exits);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace flowkeep
