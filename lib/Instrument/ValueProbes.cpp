#include "Instrument/Probes.h"
#include "Instrument/Tuning.h"
#include "Profile/Signatures.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace flowkeep {

/// How many operands of \p User, from zero on, are counted in an array.
static uint64_t numSmallValues(const Instruction &User, ValueKind Kind) {
  // A branch would come between a suspension and its switch.
  if (User.getFunction()->isPresplitCoroutine())
    return 0;
  uint64_t Size = Kind == ValueKind::MemorySize ? ProbeTuning::SmallSizes : 0;
  if (const auto *Switch = dyn_cast<SwitchInst>(&User))
    for (auto Case : Switch->cases())
      if (const APInt &Value = Case.getCaseValue()->getValue();
          !Value.isNegative() && Value.ult(ProbeTuning::SmallCases))
        Size = std::max(Size, Value.getZExtValue() + 1);
  return Size;
}

void bypassTables(Prober &Probe, ArrayRef<SmallValues> Sites) {
  // From the end, so that each split moves little.
  for (auto [Call, First, Size] : reverse(Sites)) {
    Value *Operand = Call->getArgOperand(1);
    Probe.SetInsertPoint(Call);
    Instruction *Small = nullptr, *Large = nullptr;
    SplitBlockAndInsertIfThenElse(
        Probe.CreateICmpULT(Operand, Probe.getInt64(Size)), Call->getIterator(),
        &Small, &Large,
        MDBuilder(Call->getContext()).createLikelyBranchWeights());
    Call->moveBefore(Large->getIterator());
    Probe.SetInsertPoint(Small);
    Probe.increment(Probe.CreateAdd(Operand, Probe.getInt64(First)));
  }
}

std::vector<SmallValues> insertValueProbes(Prober &Probe,
                                           ArrayRef<BasicBlock *> Blocks,
                                           const FunctionName &Name,
                                           const Shape &CFG) {
  uint64_t Digest = CFG.digest();
  std::vector<SmallValues> Sites;
  for (auto [Block, BB] : enumerate(Blocks))
    for (auto [User, Operand, Kind, Ordinal] : profiledValues(*BB)) {
      ValueSite Site{Name,    Digest,       Kind, unsigned(Block),
                     Ordinal, lineOf(*User)};
      bool IsCall = Kind == ValueKind::CallTarget;
      uint64_t Table = Probe.Unit.addSource(
          FlowKeepValueRecord,
          IsCall ? FlowKeepAddressTable : FlowKeepValueTable, Site.encode());
      Probe.SetInsertPoint(User);
      CallInst *Call = Probe.countInTable(
          "__flowkeep_value", &Probe.Unit.data(), Table,
          Probe.CreateFreeze(
              IsCall ? Probe.CreatePtrToInt(Operand, Probe.getInt64Ty())
                     : Probe.CreateIntCast(Operand, Probe.getInt64Ty(),
                                           Kind == ValueKind::SwitchOperand)));
      // Records with one descriptor add up.
      if (uint64_t Size = numSmallValues(*User, Kind))
        Sites.push_back(
            {Call,
             Probe.Unit.addSource(FlowKeepValueRecord, FlowKeepArray,
                                  Site.encode(), Size),
             Size});
    }
  return Sites;
}

/// Adds what refers to \p V in the object file, other than by a call.
static void findTakers(Value &V, SmallSetVector<GlobalObject *, 1> &Takers) {
  for (Use &U : V.uses()) {
    auto *Taker = dyn_cast<GlobalObject>(U.getUser());
    if (auto *I = dyn_cast<Instruction>(U.getUser()))
      Taker = isa<CallBase>(I) && cast<CallBase>(I)->isCallee(&U)
                  ? nullptr
                  : I->getFunction();
    else if (!isa<GlobalValue>(U.getUser()))
      findTakers(*U.getUser(), Takers);
    else if (!isa<GlobalVariable>(U.getUser()))
      continue;
    if (Taker && !Taker->hasAvailableExternallyLinkage() &&
        !Taker->getName().starts_with("llvm.") &&
        Taker->getSection() != FLOWKEEP_TARGET_SECTION)
      Takers.insert(Taker);
  }
}

void addCallTargets(UnitBuilder &Unit, Module &M, const UnitName &Name) {
  std::vector<FunctionName> Targets;
  for (Function &F : M) {
    SmallSetVector<GlobalObject *, 1> Owners;
    if (F.hasName() && !F.isIntrinsic() && F.getAddressSpace() == 0)
      findTakers(F, Owners);
    // What is exported may be taken elsewhere, or found by dlsym.
    if (!F.isDeclarationForLinker() && F.hasName() &&
        (!Owners.empty() || F.hasExternalLinkage())) {
      Owners.clear();
      Owners.insert(&F);
    }
    if (Owners.empty())
      continue;
    FunctionName &Target =
        Targets.emplace_back(FunctionName{F.getName().str(), std::nullopt});
    if (F.hasLocalLinkage())
      Target.Unit = Name;
    for (GlobalObject *Owner : Owners)
      Unit.addTarget(&F, targetKey(Target), *Owner);
  }
  if (!Targets.empty())
    Unit.addSource(FlowKeepTargetRecord, FlowKeepCounters,
                   encodeTargets(Targets), 0);
}

} // namespace flowkeep
