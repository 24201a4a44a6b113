/// \file
/// A function that may be inlined has a node of counters for each chain of
/// calls that led to it. A caller leaves the address of a slot in its own node
/// in a variable of its thread, and the callee keeps its node in that slot.

#include "Instrument/CallVariable.h"
#include "Instrument/Probes.h"
#include "Instrument/Tuning.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace flowkeep {

static bool mayBeInlined(const Function &F) {
  return !F.hasFnAttribute(Attribute::NoInline) && !F.isInterposable() &&
         (F.getInstructionCount() <= ProbeTuning::MaxInstructions ||
          (F.hasLocalLinkage() && F.hasOneUse()));
}

ContextUsers::ContextUsers(Module &M) : Early(findEarlyFunctions(M)) {
  // A coroutine would keep its node in its frame, which probes may outlive.
  for (Function &F : M)
    if (mayBeInlined(F) && !Early.contains(&F) && !F.isPresplitCoroutine())
      Inlinable.insert(&F);
}

std::vector<ContextPlan::Call> planCalls(Function &F,
                                         const TargetLibraryInfo &Library,
                                         const ContextUsers *Users) {
  uint64_t Left =
      !Users || Users->Early.contains(&F) ? 0 : FlowKeepMaxSlots - 1;
  std::vector<ContextPlan::Call> Calls;
  for (auto [Block, BB] : enumerate(F))
    for (Instruction &I : make_filter_range(BB, isRealCall)) {
      auto &Call = cast<CallBase>(I);
      const auto *Callee = dyn_cast<Function>(
          Call.getCalledOperand()->stripPointerCastsAndAliases());
      LibFunc Known = NotLibFunc;
      unsigned Slots = Call.isIndirectCall() ? ProbeTuning::IndirectSlots : 0;
      if (Callee && Users)
        Slots =
            Users->Inlinable.contains(Callee) && !Call.doesNotReturn() &&
            !(Callee->isDeclaration() && Library.getLibFunc(*Callee, Known));
      Calls.push_back({unsigned(Block), Slots <= Left ? Slots : 0});
      Left -= Calls.back().NumSlots;
    }
  return Calls;
}

void insertCallProbes(Prober &Probe, ArrayRef<BasicBlock *> Blocks,
                      const ContextPlan &Plan, Value *Node) {
  constexpr unsigned FunctionAlignment = 4;
  const ContextPlan::Call *Planned = Plan.Calls.data();
  uint64_t Next = sizeof(FlowKeepNode) / 8;
  for (BasicBlock *BB : Blocks)
    for (Instruction &Call : make_filter_range(*BB, isRealCall)) {
      unsigned NumSlots = Planned++->NumSlots;
      if (!NumSlots)
        continue;
      Probe.SetInsertPoint(&Call);
      Value *Word = Probe.getInt64(std::exchange(Next, Next + NumSlots));
      if (NumSlots > 1) {
        Value *Target = Probe.CreatePtrToInt(
            cast<CallBase>(Call).getCalledOperand(), Probe.getInt64Ty());
        Word = Probe.CreateAdd(
            Word, Probe.CreateAnd(Probe.CreateLShr(Target, FunctionAlignment),
                                  NumSlots - 1));
      }
      giveCallSlot(Probe, Probe.CreateGEP(Probe.getInt64Ty(), Node, Word));
    }
}

Value *insertNodeLookup(Prober &Probe, Function &F, Value *Root, uint64_t Key,
                        uint64_t Words, bool HasContexts) {
  gatherAllocas(F);
  BasicBlock *Entry = &F.front();
  BasicBlock *Body =
      Entry->splitBasicBlock(Entry->getFirstNonPHIOrDbgOrAlloca());
  BasicBlock *Check = BasicBlock::Create(F.getContext(), "", &F, Body);
  BasicBlock *Miss = BasicBlock::Create(F.getContext(), "", &F);
  Entry->getTerminator()->eraseFromParent();
  MDNode *Seldom = MDBuilder(F.getContext()).createUnlikelyBranchWeights();
  auto RootField = [&](Value *Node) {
    return Probe.CreatePtrAdd(Node,
                              Probe.getInt64(offsetof(FlowKeepNode, Root)));
  };
  auto Load = [&](Value *Address) {
    return Probe.own(Probe.CreateLoad(Probe.getPtrTy(), Address));
  };

  // Without a call to go by, the root's own field is the slot.
  Probe.SetInsertPoint(Entry);
  // LLVM names no file for a block without a location, unless one came before.
  DISubprogram *Scope = F.getSubprogram();
  Probe.SetCurrentDebugLocation(
      Scope ? DILocation::get(F.getContext(), Scope->getScopeLine(), 0, Scope)
            : nullptr);
  Value *Slot = RootField(Root);
  if (HasContexts) {
    Value *Given = takeCallSlot(Probe);
    Slot = Probe.CreateSelect(Probe.CreateIsNull(Given), Slot, Given);
  }
  LoadInst *Last = Load(Slot);
  Last->setAtomic(AtomicOrdering::Unordered);
  Probe.CreateCondBr(Probe.CreateIsNull(Last), Miss, Check, Seldom);
  Probe.SetInsertPoint(Check);
  Probe.CreateCondBr(Probe.CreateICmpNE(Load(RootField(Last)), Root), Miss,
                     Body, Seldom);

  Probe.SetInsertPoint(Miss);
  CallInst *Found =
      callRuntime(Probe, "__flowkeep_enter", Probe.getPtrTy(),
                  {Slot, Root, Probe.getInt64(Key), Probe.getInt64(Words)});
  Found->addFnAttr(Attribute::WillReturn);
  Found->addFnAttr(Attribute::Cold);
  Probe.CreateBr(Body);
  inlineCallVariable(Probe, F);
  // The lookup has then only prepared the root, for callees to find its key.
  if (!HasContexts)
    return Root;

  PHINode *Node = PHINode::Create(Probe.getPtrTy(), 2, "", Body->begin());
  Node->addIncoming(Last, Check);
  Node->addIncoming(Found, Miss);
  return Node;
}

} // namespace flowkeep
