#include "Instrument/Probes.h"
#include "Profile/Signatures.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

void insertValueProbes(Prober &Probe, ArrayRef<BasicBlock *> Blocks,
                       const FunctionName &Name, const Shape &CFG) {
  uint64_t Digest = CFG.digest();
  for (auto [Block, BB] : enumerate(Blocks))
    for (auto [User, Operand, Kind, Ordinal] : profiledValues(*BB)) {
      ValueSite Site{Name,    Digest,       Kind, unsigned(Block),
                     Ordinal, lineOf(*User)};
      bool IsCall = Kind == ValueKind::CallTarget;
      uint64_t Table = Probe.Unit.addSource(
          FlowKeepValueRecord,
          IsCall ? FlowKeepAddressTable : FlowKeepValueTable, Site.encode());
      Probe.SetInsertPoint(User);
      Probe.countInTable(
          "__flowkeep_value", &Probe.Unit.data(), Table,
          IsCall ? Probe.CreatePtrToInt(Operand, Probe.getInt64Ty())
                 : Probe.CreateIntCast(Operand, Probe.getInt64Ty(),
                                       Kind == ValueKind::SwitchOperand));
    }
}

/// Whether the object file is sure to refer to \p V, other than by a call. Only
/// then can another reference not break the link.
static bool isTaken(const Value &V) {
  return any_of(V.uses(), [](const Use &U) {
    if (const auto *I = dyn_cast<Instruction>(U.getUser()))
      return !(isa<CallBase>(I) && cast<CallBase>(I)->isCallee(&U)) &&
             !I->getFunction()->hasAvailableExternallyLinkage();
    if (const auto *Variable = dyn_cast<GlobalVariable>(U.getUser()))
      return !Variable->hasAvailableExternallyLinkage() &&
             !Variable->getName().starts_with("llvm.");
    return !isa<GlobalValue>(U.getUser()) && isTaken(*U.getUser());
  });
}

void addCallTargets(UnitBuilder &Unit, Module &M, const UnitName &Name) {
  std::vector<FunctionName> Targets;
  for (Function &F : M)
    // What is exported may be found by dlsym.
    if (F.hasName() && !F.isIntrinsic() && F.getAddressSpace() == 0 &&
        (isTaken(F) || (F.hasExternalLinkage() && !F.isDeclaration()))) {
      FunctionName &Target =
          Targets.emplace_back(FunctionName{F.getName().str(), std::nullopt});
      if (F.hasLocalLinkage())
        Target.Unit = Name;
      Unit.addTarget(&F, targetKey(Target));
    }
  if (!Targets.empty())
    Unit.addSource(FlowKeepTargetRecord, FlowKeepCounters,
                   encodeTargets(Targets), 0);
}

} // namespace flowkeep
