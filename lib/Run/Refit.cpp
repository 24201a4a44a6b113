#include "Run/Refit.h"
#include "Load/Analyses.h"
#include "Load/Prepare.h"
#include "Load/ProfileLoad.h"
#include "Load/Stock/Layout.h"
#include "Profile/Import.h"
#include "Profile/Metadata.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "Profile/Sources.h"
#include "Run/Console.h"
#include "Run/Input.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/InstrProf.h"
#include <set>

using namespace llvm;

namespace flowkeep {

namespace {

/// A function before loading, which may split its blocks.
struct Original {
  Function *F;
  PortableFunction Counts;
  std::vector<Instruction *> Terminators = {};
  std::vector<SelectInst *> Selects = {};
  std::vector<std::pair<Instruction *, ValueSite>> Sites = {};
};

class Refitter {
public:
  explicit Refitter(const ProfileFile &File) : File(File) {}

  Error add(Module &M, StringRef RemappingFile);
  void nameTargets();

  PortableProfile Result;

private:
  void takeCounts(Original &Own);

  const ProfileFile &File;
  /// By the hash that LLVM knows them by.
  DenseMap<uint64_t, FunctionName> Targets;
  /// Each module with a copy of an inline function gets the counts of all.
  std::set<std::pair<std::string, uint64_t>> Shared;
};

} // namespace

static Original describe(Function &F, const UnitName &Unit,
                         FunctionAnalysisManager &FAM,
                         SourceDescriber &Sources) {
  Original Own{&F,
               {{functionNameOf(F, Unit), shapeWithSignatures(F), {}, {}},
                Unit,
                preparationOf(*F.getParent()),
                stockLayoutOf(F, FAM),
                Sources.describe(F)}};
  uint64_t Digest = Own.Counts.CFG.digest();
  for (auto [Block, BB] : enumerate(F)) {
    Own.Terminators.push_back(BB.getTerminator());
    append_range(Own.Selects, make_pointer_range(countedSelects(BB)));
    for (auto [User, Operand, Kind, Ordinal] : profiledValues(BB))
      if (Kind != ValueKind::SwitchOperand)
        Own.Sites.push_back({User,
                             {Own.Counts, Digest, Kind, unsigned(Block),
                              Ordinal, lineOf(*User)}});
  }
  return Own;
}

void Refitter::takeCounts(Original &Own) {
  auto [State, P] = readStoredProfile(*Own.F);
  PortableFunction &F = Own.Counts;
  if (State != StoredProfile::Present ||
      (!F.Unit && !Shared.emplace(F.Name, F.CFG.digest()).second))
    return;
  for (Instruction *Terminator : Own.Terminators)
    F.Blocks.push_back(P.counts(*Terminator->getParent()));
  for (SelectInst *Select : Own.Selects)
    F.Selects.push_back(P.at(*Select));
  Result.Functions.push_back(std::move(F));
  for (auto &[User, Site] : Own.Sites) {
    MeasuredValues Values{Site, 0, {}};
    for (auto [Value, Runs] : getValueProfDataFromInst(
             *User,
             Site.Kind == ValueKind::CallTarget ? IPVK_IndirectCallTarget
                                                : IPVK_MemOPSize,
             UINT8_MAX, Values.Total))
      Values.Top.push_back({Value, Runs});
    if (!Values.Top.empty())
      Result.Values.Sites.push_back(std::move(Values));
  }
}

Error cannotRemap(const ProfileFile &File) {
  return createStringError(File.path() +
                           ": -fprofile-remapping-file takes a .fkprof here; "
                           "convert this with the trained sources first");
}

Error Refitter::add(Module &M, StringRef RemappingFile) {
  if (!RemappingFile.empty() && File.kind() != ProfileKind::Measured)
    return cannotRemap(File);
  Analyses All;
  SourceDescriber Sources;
  UnitName Unit = unitNameOf(M);
  std::vector<Original> Functions;
  for (Function &F : M) {
    if (!F.hasName() || F.isIntrinsic())
      continue;
    Targets[MD5Hash(getIRPGOFuncName(F))] = {
        F.getName().str(),
        F.hasLocalLinkage() ? std::optional(Unit) : std::nullopt};
    if (!F.isDeclaration())
      Functions.push_back(describe(F, Unit, All.OfFunctions, Sources));
  }
  All.OfFunctions.clear();
  Expected<Warnings> Found =
      loadProfile(M, All.OfModules, File, {}, RemappingFile);
  // A build also compiles files that the trained program does not hold.
  if (!Found) {
    printWarnings(toString(Found.takeError()));
    return Error::success();
  }
  printWarnings(*Found);
  for (Original &Own : Functions)
    takeCounts(Own);
  return Error::success();
}

/// A target that no module names stays in its site's total.
void Refitter::nameTargets() {
  for (MeasuredValues &Values : Result.Values.Sites) {
    if (Values.Site.Kind != ValueKind::CallTarget)
      continue;
    erase_if(Values.Top,
             [&](FlowKeepEntry Value) { return !Targets.contains(Value.Key); });
    for (FlowKeepEntry &Value : Values.Top) {
      const FunctionName &Target = Targets.at(Value.Key);
      Value.Key = targetKey(Target);
      Result.Values.Targets.try_emplace(Value.Key, Target);
    }
  }
}

Expected<ProfileFile> takeProfileOf(const ProfileFile &File) {
  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = readModule(File, Ctx);
  if (!M)
    return M.takeError();
  UnitName Unit = unitNameOf(**M);
  PortableProfile Result;
  for (Function &F : **M) {
    RecoveredProfile Found = recoverProfile(F, {});
    printWarnings(Found.Warnings);
    if (!Found.Profile.hasCounts())
      continue;
    PortableFunction &Own = Result.Functions.emplace_back(PortableFunction{
        {functionNameOf(F, Unit), shapeWithSignatures(F), {}, {}},
        Unit,
        {},
        {}});
    for (BasicBlock &BB : F) {
      Own.Blocks.push_back(Found.Profile.counts(BB));
      for (SelectInst &Select : countedSelects(BB))
        Own.Selects.push_back(Found.Profile.counts(Select));
    }
  }
  if (Result.Functions.empty())
    return createStringError(File.path() + ": the module has no profile");
  Expected<std::string> Bytes = inFile(File.path(), Result.write());
  if (!Bytes)
    return Bytes.takeError();
  return ProfileFile::inMemory(File.path(), *Bytes);
}

Expected<PortableProfile> refitProfile(const ProfileFile &File,
                                       const SourceOptions &Sources) {
  if (File.kind() != ProfileKind::Measured &&
      File.kind() != ProfileKind::Indexed && File.kind() != ProfileKind::Text)
    return File.wrongKind("a .fkprof, a .profdata or a text profile");
  Refitter All(File);
  if (Error E = Sources.forEach(
          "", [&](Module &M, StringRef Map) { return All.add(M, Map); }))
    return E;
  if (All.Result.Functions.empty())
    return createStringError(File.path() + ": it fits none of the sources");
  All.nameTargets();
  return std::move(All.Result);
}

} // namespace flowkeep
