/// \file
/// Writes a value profile as LLVM's `VP` metadata, which indirect-call
/// promotion and the specialisation of memory operations read.

#include "ProfileUpdate/Labels.h"
#include "ProfileUpdate/Sites.h"
#include "Transforms/Load/Sources.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/InstrProf.h"

using namespace llvm;

namespace flowkeep {

ValueLoader::ValueLoader(Module &M, ValueRecords Values)
    : M(M), Unit(unitNameOf(M)), All(std::move(Values)) {
  for (const MeasuredValues &Site : All.Sites)
    ByFunction[Site.Site.Function.Name].push_back(&Site);
}

/// LLVM knows a local function by the path of its source, which may have moved.
uint64_t ValueLoader::hashOf(const FunctionName &Target) const {
  Function *Own = M.getFunction(Target.Name);
  if (!Target.Unit)
    return MD5Hash(GlobalValue::dropLLVMManglingEscape(Target.Name));
  if (!Own || !Own->hasLocalLinkage() || !Unit.likeness(*Target.Unit))
    return MD5Hash(GlobalValue::getGlobalIdentifier(
        Target.Name, GlobalValue::InternalLinkage, Target.Unit->SourcePath));
  std::string Name = getIRPGOFuncName(*Own);
  // LTO renames it.
  createPGOFuncNameMetadata(*Own, Name);
  return MD5Hash(Name);
}

void ValueLoader::annotate(Function &F, const MeasuredFunction &Measured,
                           const BlockMatch *Match) const {
  auto Found = ByFunction.find(F.getName());
  if (Found == ByFunction.end())
    return;
  uint64_t Digest = Measured.CFG.digest();
  std::map<std::tuple<unsigned, ValueKind, unsigned>, const MeasuredValues *>
      Sites;
  for (const MeasuredValues *Values : Found->second)
    if (const ValueSite &Site = Values->Site;
        Site.Digest == Digest && Site.Function.Unit == Measured.Unit)
      Sites.try_emplace({Site.Block, Site.Kind, Site.Ordinal}, Values);

  for (auto [Index, BB] : enumerate(F))
    for (auto [User, Operand, Kind, Ordinal] : profiledValues(BB)) {
      std::optional<unsigned> Block = Match ? (*Match)[Index] : Index;
      auto Site = Block ? Sites.find({*Block, Kind, Ordinal}) : Sites.end();
      if (Site == Sites.end() || Kind == ValueKind::SwitchOperand)
        continue;
      bool IsCall = Kind == ValueKind::CallTarget;
      SmallVector<InstrProfValueData> Data;
      for (auto [Key, Runs] : Site->second->Top)
        if (!IsCall)
          Data.push_back({Key, Runs});
        else if (auto Target = All.Targets.find(Key);
                 Target != All.Targets.end())
          Data.push_back({hashOf(Target->second), Runs});
      if (!Data.empty())
        annotateValueSite(M, *User, Data, Site->second->Total,
                          IsCall ? IPVK_IndirectCallTarget : IPVK_MemOPSize,
                          Data.size());
    }
}

} // namespace flowkeep
