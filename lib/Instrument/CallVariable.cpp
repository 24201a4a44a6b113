#include "Instrument/CallVariable.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace flowkeep {

constexpr StringRef GiveName = "__flowkeep_give_call";
constexpr StringRef TakeName = "__flowkeep_take_call";

static CallInst *describeAccess(CallInst *Call) {
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  Call->setOnlyAccessesInaccessibleMemory();
  Call->setNoSanitizeMetadata();
  return Call;
}

void giveCallSlot(Prober &Probe, Value *Slot) {
  describeAccess(callRuntime(Probe, GiveName, Probe.getVoidTy(), Slot));
}

Value *takeCallSlot(Prober &Probe) {
  return describeAccess(callRuntime(Probe, TakeName, Probe.getPtrTy(), {}));
}

/// In an x86-64 executable the variable is at a fixed offset in a segment, so
/// each access finds the current thread's with no address to go stale.
static bool canInline(const Module &M) {
  const Triple &Target = M.getTargetTriple();
  return Target.getArch() == Triple::x86_64 && !Target.isX32() &&
         (M.getPICLevel() == PICLevel::NotPIC ||
          M.getPIELevel() != PIELevel::Default);
}

static void inlineAccess(Prober &Probe, CallInst &Call) {
  GlobalVariable *Distance = Call.getModule()->getOrInsertGlobal(
      "__flowkeep_call_offset", Probe.getInt64Ty());
  Distance->setVisibility(GlobalValue::HiddenVisibility);

  BasicBlock *Head = Call.getParent();
  Probe.SetInsertPoint(&Call);
  Value *Offset =
      Probe.own(Probe.CreateLoad(Probe.getInt64Ty(), Distance), "call offset");
  Probe.SetInsertPoint(SplitBlockAndInsertIfThen(
      Probe.CreateIsNotNull(Offset), Call.getIterator(), /*Unreachable=*/false,
      MDBuilder(Call.getContext()).createLikelyBranchWeights()));
  // Some sanitizers would take an access in the segment's address space for an
  // ordinary one, so it is assembly.
  auto Assemble = [&](StringRef Text, StringRef Constraints,
                      ArrayRef<Value *> Operands) {
    SmallVector<Type *> Types(
        map_range(Operands, [](Value *Operand) { return Operand->getType(); }));
    return describeAccess(Probe.CreateCall(
        InlineAsm::get(FunctionType::get(Call.getType(), Types, false), Text,
                       Constraints, /*hasSideEffects=*/true),
        Operands));
  };
  if (Call.arg_empty()) {
    PHINode *Given = PHINode::Create(Call.getType(), 2, "", Call.getIterator());
    Given->addIncoming(Constant::getNullValue(Call.getType()), Head);
    Given->addIncoming(
        Assemble("movq %fs:($1), $0; movq $$0, %fs:($1)", "=&r,r", Offset),
        Probe.GetInsertBlock());
    Call.replaceAllUsesWith(Given);
  } else {
    Assemble("movq $0, %fs:($1)", "r,r", {Call.getArgOperand(0), Offset});
  }
  Call.eraseFromParent();
}

void inlineCallVariable(Prober &Probe, Function &F) {
  if (!canInline(*F.getParent()))
    return;
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call &&
        is_contained({GiveName, TakeName}, Call->getCalledOperand()->getName()))
      Calls.push_back(Call);
  // From the end, so that each split moves little.
  for (CallInst *Call : reverse(Calls))
    inlineAccess(Probe, *Call);
}

} // namespace flowkeep
