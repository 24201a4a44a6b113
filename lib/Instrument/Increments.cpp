#include "Instrument/Increments.h"
#include "Instrument/Tuning.h"
#include "Profile/Sites.h"
#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace flowkeep {

/// A kill loses what is in registers. So the loop must be one that ends soon,
/// waits for nothing, and cannot be left through a call.
static bool isShort(Loop &L, ScalarEvolution &Evolution) {
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (!I.hasMetadata(LLVMContext::MD_nosanitize) &&
          (isRealCall(I) || !I.willReturn() || I.isVolatile() || I.isAtomic() ||
           (I.isTerminator() && !isa<BranchInst, SwitchInst>(I))))
        return false;
  const SCEV *Most = Evolution.getSymbolicMaxBackedgeTakenCount(&L);
  const auto *Fixed = dyn_cast<SCEVConstant>(Most);
  return !isa<SCEVCouldNotCompute>(Most) &&
         (!Fixed || Fixed->getAPInt().ule(ProbeTuning::MaxPromotedTrips));
}

namespace {

struct Promotion {
  SmallVector<Increment *> Counters;
  SmallVector<Edge> Exits;
};

} // namespace

static void promote(Prober &Probe, const Promotion &Own,
                    SmallVectorImpl<AllocaInst *> &Registers,
                    std::vector<Increment> &Added) {
  Type *Word = Probe.getInt64Ty();
  SmallVector<std::tuple<Value *, uint64_t, AllocaInst *>> Sums;
  for (Increment *Each : Own.Counters) {
    uint64_t First = cast<ConstantInt>(Each->Word)->getZExtValue();
    for (unsigned Side : seq(Each->Choice ? 2 : 1)) {
      Probe.SetInsertPoint(Each->Add->getFunction()->front().begin());
      AllocaInst *Sum = Registers.emplace_back(Probe.CreateAlloca(Word));
      Probe.CreateStore(Probe.getInt64(0), Sum);
      Probe.SetInsertPoint(Each->Add);
      Value *Amount = Each->Choice ? Probe.CreateXor(Each->Choice, !Side)
                                   : Probe.getInt64(1);
      Probe.CreateStore(Probe.CreateAdd(Probe.CreateLoad(Word, Sum), Amount),
                        Sum);
      Sums.emplace_back(Each->Base, First + Side, Sum);
    }
    std::exchange(Each->Add, nullptr)->eraseFromParent();
  }
  for (Edge Exit : Own.Exits) {
    Probe.moveOnto(Exit);
    for (auto [Base, Index, Sum] : Sums) {
      Added.push_back(
          {Probe.add(Base, Probe.getInt64(Index), Probe.CreateLoad(Word, Sum)),
           Base, Probe.getInt64(Index), nullptr});
      Probe.CreateStore(Probe.getInt64(0), Sum);
    }
  }
}

void promoteIncrements(Prober &Probe, Function &F,
                       FunctionAnalysisManager &FAM) {
  if (F.hasOptNone() || F.callsFunctionThatReturnsTwice() ||
      F.isPresplitCoroutine())
    return;
  FAM.invalidate(F, PreservedAnalyses::none());
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  MapVector<Loop *, Promotion> ByLoop;
  for (Increment &Each : Probe.Increments)
    if (Loop *L = Loops.getLoopFor(Each.Add->getParent());
        L && L->isInnermost() && isa<ConstantInt>(Each.Word))
      ByLoop[L].Counters.push_back(&Each);
  ByLoop.remove_if([&](auto &Entry) {
    auto &[L, Own] = Entry;
    for (BasicBlock *BB : L->blocks())
      for (auto [Index, Succ] : enumerate(successors(BB)))
        if (!L->contains(Succ))
          Own.Exits.push_back({BB, unsigned(Index)});
    return Own.Counters.size() > ProbeTuning::MaxPromotedCounters ||
           Own.Exits.size() > ProbeTuning::MaxExits ||
           !all_of(Own.Exits,
                   [](Edge E) { return CFGEditor::canSplitEdge(E); }) ||
           !isShort(*L, FAM.getResult<ScalarEvolutionAnalysis>(F));
  });
  FAM.invalidate(F, PreservedAnalyses::none());
  if (ByLoop.empty())
    return;

  SmallVector<AllocaInst *> Registers;
  std::vector<Increment> Added;
  for (const Promotion &Own : ByLoop.values())
    promote(Probe, Own, Registers, Added);
  erase_if(Probe.Increments, [](const Increment &Each) { return !Each.Add; });
  append_range(Probe.Increments, Added);
  DominatorTree Dominators(F);
  PromoteMemToReg(Registers, Dominators);
}

/// Only a call can start a thread, so these loads move up to the last one.
static Value *loadIsAlone(Prober &Probe) {
  GlobalVariable *Pointer = Probe.Unit.data().getParent()->getOrInsertGlobal(
      "__flowkeep_alone", Probe.getPtrTy());
  Pointer->setVisibility(GlobalValue::HiddenVisibility);
  LoadInst *Flag =
      Probe.own(Probe.CreateLoad(Probe.getPtrTy(), Pointer), "flag");
  Flag->setMetadata(LLVMContext::MD_dereferenceable,
                    MDNode::get(Probe.getContext(),
                                ConstantAsMetadata::get(Probe.getInt64(1))));
  return Probe.own(Probe.CreateLoad(Probe.getInt8Ty(), Flag), "flag");
}

/// On x86 one instruction adds to memory, so no signal comes in between. The
/// locked one lies after the section's other code, so one thread takes no jump.
constexpr StringRef AddToMemory = "testb $2, $2\n"
                                  "\tjz .Lflowkeep_lock${:uid}\n"
                                  "\taddq $1, $0\n"
                                  ".Lflowkeep_done${:uid}:\n"
                                  "\t.subsection 1\n"
                                  ".Lflowkeep_lock${:uid}:\n"
                                  "\tlock addq $1, $0\n"
                                  "\tjmp .Lflowkeep_done${:uid}\n"
                                  "\t.subsection 0";

void lowerIncrements(Prober &Probe) {
  std::vector<Increment> All = std::exchange(Probe.Increments, {});
  if (Probe.IsAtomic ||
      Probe.Unit.data().getParent()->getTargetTriple().getArch() !=
          Triple::x86_64)
    return;
  InlineAsm *Code =
      InlineAsm::get(FunctionType::get(Probe.getVoidTy(),
                                       {Probe.getPtrTy(), Probe.getInt64Ty(),
                                        Probe.getInt8Ty()},
                                       /*isVarArg=*/false),
                     AddToMemory, "*m,er,r,~{flags}", /*hasSideEffects=*/true);
  for (const Increment &Each : All) {
    Probe.SetInsertPoint(Each.Add);
    CallInst *Add =
        Probe.CreateCall(Code, {Each.Add->getPointerOperand(),
                                Each.Add->getValOperand(), loadIsAlone(Probe)});
    Add->addParamAttr(0,
                      Attribute::get(Probe.getContext(), Attribute::ElementType,
                                     Probe.getInt64Ty()));
    Add->setDoesNotThrow();
    Add->addFnAttr(Attribute::WillReturn);
    Add->setOnlyAccessesInaccessibleMemory();
    Add->setNoSanitizeMetadata();
    Each.Add->eraseFromParent();
  }
}

} // namespace flowkeep
