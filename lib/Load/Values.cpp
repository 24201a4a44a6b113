/// \file
/// Writes a value profile as LLVM's `VP` metadata, which indirect-call
/// promotion and the specialisation of memory operations read.

#include "Load/Sources.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/InstrProf.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

/// Returns the path of the source of \p M when it was measured.
static std::string measuredPathOf(const Module &M, ArrayRef<UnitName> Units) {
  UnitName Own = unitNameOf(M);
  const UnitName *Best = &Own;
  unsigned BestScore = 0;
  for (const UnitName &Unit : Units) {
    if (Unit.SourcePath == Own.SourcePath)
      return Own.SourcePath;
    if (unsigned Score = Own.likeness(Unit); Score > BestScore) {
      Best = &Unit;
      BestScore = Score;
    }
  }
  return Best->SourcePath;
}

/// Returns where \p Path is now, if it has gone along with the file that moved
/// from \p Old to \p New. A file that was renamed is taken to have moved alone.
static std::string followMove(StringRef Path, StringRef Old, StringRef New) {
  if (Path == Old)
    return New.str();
  auto LastPart = [](StringRef P) {
    return P.substr(P.drop_back().rfind('/') + 1);
  };
  while (!Old.empty() && !New.empty() && LastPart(Old) == LastPart(New)) {
    New.consume_back(LastPart(Old));
    Old.consume_back(LastPart(Old));
  }
  bool IsInside = Old.empty() ? sys::path::is_relative(Path)
                              : Old.ends_with("/") && Path.consume_front(Old);
  return ((IsInside ? New : "") + Path).str();
}

/// Returns the function for which \p Name is an alias in \p M, or null.
static Function *aliaseeOf(Module &M, StringRef Name) {
  GlobalAlias *Alias = M.getNamedAlias(Name);
  return Alias ? dyn_cast<Function>(Alias->getAliasee()) : nullptr;
}

/// LTO renames local functions and does not look at aliases, so it can find
/// such a target only by this metadata. The call may be in any module.
static Error nameForLTO(Module &M, const ProfileIndex &Index,
                        const MeasuredProfile &Profile) {
  auto NameIfCalled = [&](Function &F, const FunctionName &Measured,
                          StringRef Name) {
    Expected<bool> IsCalled = Index.isCallTarget(Measured);
    if (IsCalled && *IsCalled)
      createPGOFuncNameMetadata(F, Name);
    return IsCalled.takeError();
  };
  for (const MeasuredFunction &Measured : Profile.functions())
    if (Function *Own = M.getFunction(Measured.Name);
        Own && Own->hasLocalLinkage() && Measured.Unit)
      if (Error E = NameIfCalled(*Own, Measured, getIRPGOFuncName(*Own)))
        return E;
  for (GlobalAlias &Alias : M.aliases())
    if (auto *Aliasee = dyn_cast<Function>(Alias.getAliasee()))
      if (Error E = NameIfCalled(
              *Aliasee, {Alias.getName().str(), std::nullopt}, Alias.getName()))
        return E;
  return Error::success();
}

/// A target may be in any module, so this reads a little of each.
Error ValueLoader::readTargets(const ProfileIndex &Index) {
  Expected<RecordFile> Modules = Index.selectKind(FlowKeepEdgeRecord);
  if (!Modules)
    return Modules.takeError();
  std::vector<UnitName> Units;
  for (const Record &R : Modules->records())
    if (Error E = readUnitName(R).moveInto(Units.emplace_back()))
      return E;
  OldPath = measuredPathOf(M, Units);

  Expected<RecordFile> Names = Index.selectKind(FlowKeepTargetRecord);
  Expected<ValueRecords> Read =
      Names ? ValueRecords::read(*Names, 0) : Names.takeError();
  if (Read)
    All.Targets = std::move(Read->Targets);
  return Read.takeError();
}

Error ValueLoader::read(const ProfileIndex &Index,
                        const MeasuredProfile &Profile) {
  // As many as LLVM's passes will use.
  constexpr unsigned MaxValues = 4;
  if (!Index.has(FlowKeepValueRecord))
    return Error::success();
  if (Error E = ValueRecords::read(Profile.file(), MaxValues).moveInto(All))
    return E;
  for (const auto &[New, Old] : Profile.OldNames)
    Renamed[Old] = M.getFunction(New);
  bool HasCalls = false;
  for (const MeasuredValues &Site : All.Sites) {
    ByFunction[Site.Site.Function.Name].push_back(&Site);
    HasCalls |= Site.Site.Kind == ValueKind::CallTarget;
  }
  if (Error E = HasCalls ? readTargets(Index) : Error::success())
    return E;
  return nameForLTO(M, Index, Profile);
}

/// LLVM knows a local function by the path that its source has now, both when
/// ThinLTO imports it and when a call to it is promoted.
uint64_t ValueLoader::hashOf(const FunctionName &Target) const {
  if (Function *Own = Renamed.lookup(Target.Name))
    return MD5Hash(getIRPGOFuncName(*Own));
  if (!Target.Unit) {
    if (Function *Aliasee = aliaseeOf(M, Target.Name))
      return MD5Hash(getIRPGOFuncName(*Aliasee));
    return MD5Hash(GlobalValue::dropLLVMManglingEscape(Target.Name));
  }
  StringRef Path = Target.Unit->SourcePath;
  if (Function *Own = M.getFunction(Target.Name);
      Own && Own->hasLocalLinkage() && Path == OldPath)
    return MD5Hash(getIRPGOFuncName(*Own));
  return MD5Hash(GlobalValue::getGlobalIdentifier(
      Target.Name, GlobalValue::InternalLinkage,
      followMove(Path, OldPath, M.getSourceFileName())));
}

void ValueLoader::annotate(Function &F, const MeasuredFunction &Measured,
                           const BlockMatch *Match) const {
  auto Found = ByFunction.find(Measured.Name);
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
