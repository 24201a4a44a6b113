#include "Instrument/Probes.h"
#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Coroutines/CoroInstr.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace flowkeep {

/// The root of the front end's types, for alias analysis.
static MDNode *findTypeRoot(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      MDNode *Type = I.getMetadata(LLVMContext::MD_tbaa);
      // Only the format in which a type starts with its name is known here.
      while (Type && Type->getNumOperands() > 1) {
        Type = dyn_cast<MDNode>(Type->getOperand(1));
        if (Type &&
            !(Type->getNumOperands() && isa<MDString>(Type->getOperand(0))))
          return nullptr;
      }
      if (Type)
        return Type;
    }
  return nullptr;
}

void admitSideEffects(Function &F) {
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::Speculatable}) {
    F.removeFnAttr(Kind);
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && Call->getCalledOperand() == &F)
        Call->removeFnAttr(Kind);
  }
}

void gatherAllocas(Function &F) {
  BasicBlock::iterator Top = F.front().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(make_range(Top, F.front().end())))
    if (auto *Alloca = dyn_cast<AllocaInst>(&I);
        Alloca && Alloca->isStaticAlloca())
      Alloca->moveBefore(Top);
}

DenseSet<const Function *> findEarlyFunctions(const Module &M) {
  DenseSet<const Function *> Early;
  SmallVector<const Function *> Work;
  for (StringRef Name : {"memcpy", "memmove", "memset", "sbrk", "brk"})
    Work.push_back(M.getFunction(Name));
  for (const GlobalIFunc &Chosen : M.ifuncs())
    Work.push_back(Chosen.getResolverFunction());
  while (!Work.empty())
    if (const Function *F = Work.pop_back_val(); F && Early.insert(F).second)
      for (const Instruction &I : instructions(F))
        if (const auto *Call = dyn_cast<CallBase>(&I))
          Work.push_back(dyn_cast<Function>(
              Call->getCalledOperand()->stripPointerCastsAndAliases()));
  return Early;
}

SmallPtrSet<const BasicBlock *, 8> findSuspendedBlocks(const Function &F) {
  SmallPtrSet<const BasicBlock *, 8> Suspended;
  if (!F.isPresplitCoroutine())
    return Suspended;
  for (const Instruction &I : instructions(F)) {
    const auto *Suspend = dyn_cast<AnyCoroSuspendInst>(&I);
    if (!Suspend)
      continue;
    // Others may resume the coroutine from its llvm.coro.save on.
    const Instruction *Save = Suspend->getCoroSave();
    df_iterator_default_set<const BasicBlock *> Between;
    Between.insert((Save ? Save : Suspend)->getParent());
    for ([[maybe_unused]] const BasicBlock *Earlier :
         inverse_depth_first_ext(Suspend->getParent(), Between))
      ;
    for (const BasicBlock *BB : Between) {
      Suspended.insert(BB);
      Suspended.insert_range(successors(BB));
    }
  }
  return Suspended;
}

CallInst *callRuntime(IRBuilderBase &Builder, StringRef Name, Type *Result,
                      ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  FunctionCallee Callee =
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          Name, FunctionType::get(Result, Types, /*isVarArg=*/false));
  if (auto *F = dyn_cast<Function>(Callee.getCallee())) {
    F->setDoesNotThrow();
    F->setVisibility(GlobalValue::HiddenVisibility);
    // DataFlowSanitizer would otherwise rename it.
    F->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  }
  CallInst *Call = Builder.CreateCall(Callee, Arguments);
  Call->setNoSanitizeMetadata();
  return Call;
}

Prober::Prober(UnitBuilder &Unit, bool IsAtomic)
    : IRBuilder<>(Unit.data().getContext()), Unit(Unit), IsAtomic(IsAtomic),
      TypeRoot(findTypeRoot(*Unit.data().getParent())) {}

MDNode *Prober::aliasTag(StringRef Data) const {
  if (!TypeRoot)
    return nullptr;
  // A type beside `char` aliases nothing of the program's, whose values can
  // then stay in registers across a counter.
  MDBuilder Nodes(Context);
  MDNode *Type =
      Nodes.createTBAAScalarTypeNode(("flowkeep " + Data).str(), TypeRoot);
  return Nodes.createTBAAStructTagNode(Type, Type, 0);
}

AtomicRMWInst *Prober::add(Value *Base, Value *Word, Value *Amount) {
  AtomicRMWInst *Add =
      CreateAtomicRMW(AtomicRMWInst::Add, CreateGEP(getInt64Ty(), Base, Word),
                      Amount, Align(8), AtomicOrdering::Monotonic);
  Add->setNoSanitizeMetadata();
  return Add;
}

void Prober::increment(Value *Base, Value *Word, Value *Choice) {
  Increments.push_back(
      {add(Base, Choice ? CreateAdd(Choice, Word) : Word, getInt64(1)), Base,
       Word, Choice});
}

CallInst *Prober::countInTable(StringRef Name, Value *Base, uint64_t Word,
                               Value *Key) {
  CallInst *Count = callRuntime(
      *this, (Name + (IsAtomic ? "_atomic" : "")).str(), getVoidTy(),
      {CreateGEP(getInt64Ty(), Base, getInt64(Word)), Key});
  if (Function *F = Count->getCalledFunction()) {
    F->setWillReturn();
    F->setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
  }
  return Count;
}

bool Prober::moveOnto(Edge E) {
  Instruction *Terminator = E.From->getTerminator();
  if (isa<BranchInst>(Terminator) && succ_size(E.From) == 1)
    SetInsertPoint(Terminator);
  else if (E.target()->getSinglePredecessor())
    SetInsertPoint(E.target()->getFirstInsertionPt());
  else if (CFGEditor::canSplitEdge(E))
    SetInsertPoint(SplitKnownCriticalEdge(Terminator, E.Index)->begin());
  else
    return false;
  return true;
}

void Prober::moveToExit(BasicBlock &Exit) {
  Instruction *Last = Exit.getTerminatingMustTailCall();
  if (!Last)
    Last = Exit.getTerminatingDeoptimizeCall();
  SetInsertPoint(Last ? Last : Exit.getTerminator());
}

Value *Prober::byPredecessor(BasicBlock &Join,
                             function_ref<uint64_t(BasicBlock *)> NumberFor) {
  PHINode *Number = PHINode::Create(getInt64Ty(), 2, "", Join.begin());
  for (BasicBlock *Pred : predecessors(&Join))
    Number->addIncoming(getInt64(NumberFor(Pred)), Pred);
  return Number;
}

} // namespace flowkeep
