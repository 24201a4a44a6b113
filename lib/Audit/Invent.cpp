#include "Audit/Invent.h"
#include "Audit/Tuning.h"
#include "Load/Sources.h"
#include "Profile/Metadata.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include <random>

using namespace llvm;

namespace flowkeep {

namespace {

class RandomWalker {
public:
  RandomWalker(Module &M, uint64_t Seed)
      : Layout(M.getDataLayout()), Random(Seed) {
    for (Function &F : M) {
      if (F.isDeclaration())
        continue;
      auto &P = Profiles[&F] = std::make_unique<FunctionProfile>(F);
      for (BasicBlock &BB : F) {
        P->at(BB).forEach([](Count &C) { C = Count::zero(); });
        for (SelectInst &Select : countedSelects(BB))
          P->at(Select) = {Count::zero(), Count::zero()};
      }
    }
  }

  /// A walk that does not end in time, or meets undefined behaviour, is left
  /// out.
  void walkFrom(Function &F) {
    for (int Walk = 0, Spent = 0;
         Walk != InventTuning::MaxWalks && Spent < InventTuning::MaxSteps;
         ++Walk) {
      StepsLeft = InventTuning::StepsPerWalk;
      Journal.clear();
      Constant *Ignored = nullptr;
      if (call(F, Values(), 0, Ignored) != End::Failed)
        for (Count *Passed : Journal)
          *Passed = Count::exact(Passed->value() + 1);
      Spent += InventTuning::StepsPerWalk - StepsLeft;
    }
  }

  DenseMap<const Function *, std::unique_ptr<FunctionProfile>> Profiles;

private:
  enum class End : uint8_t { Returned, Left, Failed };
  /// What a walk knows of the values in one call.
  using Values = DenseMap<const Value *, Constant *>;

  static Constant *valueOf(Value *V, const Values &Known) {
    if (isa<AllocaInst>(V))
      return nullptr;
    Constant *C = isa<Constant>(V) ? cast<Constant>(V) : Known.lookup(V);
    return isa_and_present<UndefValue>(C) ? nullptr : C;
  }

  /// The local variable that \p I loads or stores, if nothing else can reach
  /// it. The walk knows its contents under its address.
  Value *variableOf(Value &I) {
    auto *Slot = dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(&I));
    if (!Slot)
      return nullptr;
    auto [Entry, IsNew] = IsVariable.try_emplace(Slot);
    if (IsNew)
      Entry->second = isAllocaPromotable(Slot);
    return Entry->second ? Slot : nullptr;
  }

  void settle(Value *V, Constant *Chosen, Values &Known) {
    Known[V] = Chosen;
    if (Value *Variable = variableOf(*V); Variable && !Known.lookup(Variable))
      Known[Variable] = Chosen;
  }

  /// Each instruction has probabilities of its own.
  unsigned draw(const Instruction &I, unsigned NumSuccessors) {
    SmallVector<uint64_t, 2> &Totals = Probabilities[&I];
    while (Totals.size() != NumSuccessors)
      Totals.push_back((Totals.empty() ? 0 : Totals.back()) + 1 +
                       (Random() % 9));
    return upper_bound(Totals, Random() % Totals.back()) - Totals.begin();
  }

  /// Settles \p Condition, and as much of what it is made from as that takes.
  bool decide(Value *Condition, Values &Known, const Instruction &User,
              unsigned Depth = 0) {
    auto *I = dyn_cast<Instruction>(Condition);
    if (I && !valueOf(I, Known) && Depth != InventTuning::ConditionDepth &&
        isa<BinaryOperator, SelectInst, FreezeInst>(I)) {
      for (Value *Operand : I->operands())
        decide(Operand, Known, *I, Depth + 1);
      compute(*I, Known);
    } else if (auto *Compare = dyn_cast<ICmpInst>(Condition);
               Compare && !valueOf(Compare, Known)) {
      compute(*Compare, Known);
      if (!valueOf(Compare, Known))
        chooseOperand(*Compare, Known);
    }
    if (auto *Settled =
            dyn_cast_or_null<ConstantInt>(valueOf(Condition, Known)))
      return Settled->isOne();
    bool Holds = draw(I ? *I : User, 2);
    Known[Condition] = ConstantInt::getBool(Condition->getType(), Holds);
    return Holds;
  }

  /// Later tests of the value that is compared will agree with this one.
  void chooseOperand(ICmpInst &Compare, Values &Known) {
    for (unsigned Side : {0, 1}) {
      auto *Other = dyn_cast_or_null<ConstantInt>(
          valueOf(Compare.getOperand(1 - Side), Known));
      Value *Open = Compare.getOperand(Side);
      if (!Other || Other->getBitWidth() < 8 || isa<Constant>(Open))
        continue;
      // A bound that a loop counts up to lies ahead of the count.
      APInt Near = Other->getValue();
      if (draw(Compare, 2) || !isa<Constant>(Compare.getOperand(1 - Side)))
        Near += Random() % InventTuning::Spread;
      else if (!Compare.isEquality())
        Near -= Random() % InventTuning::Spread;
      settle(Open, ConstantInt::get(Open->getType(), Near), Known);
      compute(Compare, Known);
      return;
    }
  }

  void compute(Instruction &I, Values &Known) {
    SmallVector<Constant *, 3> Operands;
    for (Value *Operand : I.operands())
      Operands.push_back(valueOf(Operand, Known));
    Known[&I] = is_contained(Operands, nullptr)
                    ? nullptr
                    : ConstantFoldInstOperands(&I, Operands, Layout);
  }

  unsigned successorOf(Instruction &Last, Values &Known) {
    if (Last.getNumSuccessors() == 1 || isa<InvokeInst>(Last))
      return 0;
    if (isa<BranchInst>(Last))
      return !decide(Last.getOperand(0), Known, Last);
    auto *Switch = dyn_cast<SwitchInst>(&Last);
    if (!Switch)
      return draw(Last, Last.getNumSuccessors());
    Value *Operand = Switch->getCondition();
    if (auto *Case = dyn_cast_or_null<ConstantInt>(valueOf(Operand, Known)))
      return Switch->findCaseValue(Case)->getSuccessorIndex();
    unsigned Successor = draw(Last, Last.getNumSuccessors());
    if (Successor)
      settle(Operand, (Switch->case_begin() + (Successor - 1))->getCaseValue(),
             Known);
    return Successor;
  }

  End execute(Instruction &I, Values &Known, unsigned Depth) {
    if (isCountedSelect(I)) {
      bool Holds = decide(I.getOperand(0), Known, I);
      SelectCounts &Arms = Profiles[I.getFunction()]->at(cast<SelectInst>(I));
      Journal.push_back(Holds ? &Arms.True : &Arms.False);
      Known[&I] = valueOf(I.getOperand(Holds ? 1 : 2), Known);
    } else if (auto *Call = dyn_cast<CallBase>(&I); Call && isRealCall(I)) {
      Function *Callee = Call->getCalledFunction();
      Constant *Result = nullptr;
      End How = Call->doesNotReturn() ? End::Left : End::Returned;
      if (Callee && !Callee->isDeclaration()) {
        Values Arguments;
        for (auto [Parameter, Argument] : zip(Callee->args(), Call->args()))
          Arguments[&Parameter] = valueOf(Argument, Known);
        How = call(*Callee, std::move(Arguments), Depth + 1, Result);
      }
      Known[&I] = Result;
      return How;
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      if (Value *Variable = variableOf(*Store))
        Known[Variable] = valueOf(Store->getValueOperand(), Known);
    } else if (Value *Variable = variableOf(I)) {
      Known[&I] = Known.lookup(Variable);
    } else if (!I.getType()->isVoidTy()) {
      compute(I, Known);
    }
    return End::Returned;
  }

  End call(Function &F, Values Known, unsigned Depth, Constant *&Result) {
    for (BasicBlock *BB = &F.front(); Depth != InventTuning::CallDepth;) {
      BlockCounts &Counts = Profiles[&F]->at(*BB);
      Journal.push_back(&Counts.Executions);
      for (Instruction &I : make_range(BB->getFirstNonPHIIt(), BB->end())) {
        End How = --StepsLeft < 0 ? End::Failed : execute(I, Known, Depth);
        if (How != End::Returned) {
          Journal.push_back(&Counts.Leaked);
          return How;
        }
      }
      Instruction &Last = *BB->getTerminator();
      if (succ_empty(BB)) {
        Journal.push_back(&Counts.Exits);
        if (isa<ReturnInst>(Last) && Last.getNumOperands())
          Result = valueOf(Last.getOperand(0), Known);
        return isa<ReturnInst>(Last) ? End::Returned : End::Failed;
      }
      unsigned Successor = successorOf(Last, Known);
      Journal.push_back(&Counts.Edges[Successor]);
      SmallVector<std::pair<Value *, Constant *>> Incoming;
      for (PHINode &Phi : Last.getSuccessor(Successor)->phis())
        Incoming.emplace_back(&Phi,
                              valueOf(Phi.getIncomingValueForBlock(BB), Known));
      for (auto [Phi, Arriving] : Incoming)
        Known[Phi] = Arriving;
      BB = Last.getSuccessor(Successor);
    }
    return End::Failed;
  }

  const DataLayout &Layout;
  std::mt19937_64 Random;
  DenseMap<const Instruction *, SmallVector<uint64_t, 2>> Probabilities;
  DenseMap<const AllocaInst *, bool> IsVariable;
  /// The counts that the present walk will add one to.
  std::vector<Count *> Journal;
  int StepsLeft = 0;
};

} // namespace

void inventProfile(Module &M, uint64_t Seed) {
  for_each(M, clearProfile);
  RandomWalker Walks(M, Seed);
  for (Function &F : M)
    if (!F.isDeclaration() &&
        (!F.hasLocalLinkage() || F.hasAddressTaken() || F.use_empty()))
      Walks.walkFrom(F);
  for (Function &F : M)
    if (!F.isDeclaration())
      storeProfile(*Walks.Profiles[&F]);
  completeProfile(M, {});
}

} // namespace flowkeep
