#include "Load/ProfileLoad.h"
#include "Load/Analyses.h"
#include "Load/Fit.h"
#include "Load/Sources.h"
#include "Load/Stock/Annotated.h"
#include "Load/Summary.h"
#include "Profile/Import.h"
#include "Profile/Measured.h"
#include "Profile/Metadata.h"
#include "Profile/Signatures.h"
#include "ProfileData/BuildRecords.h"
#include "ProfileData/Merge.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

Warnings completeProfile(Module &M, const SolverOptions &Options) {
  if (hasLoadedProfile(M) &&
      any_of(M,
             [](const Function &F) {
               return F.getEntryCount() && !hasStoredCounts(F);
             }) &&
      !isOptimised(M)) {
    Analyses All;
    proveAnnotated(M, All.OfFunctions).store(All.OfFunctions);
  }

  Warnings Found;
  SummaryBuilder Summary;
  for (Function &F : M) {
    RecoveredProfile Recovered = recoverProfile(F, Options);
    const FunctionProfile &P = Recovered.Profile;
    append_range(Found, Recovered.Warnings);
    if (!P.hasCounts()) {
      dropStoredCounts(F);
      continue;
    }
    if (!Recovered.IsStored)
      storeProfile(P);
    Summary.addFunction(
        map_range(F, [&](BasicBlock &BB) { return P.counts(BB); }));
  }
  if (!M.getProfileSummary(/*IsCS=*/false))
    Summary.writeTo(M);
  return Found;
}

static Expected<Warnings> inFile(StringRef Path, Expected<Warnings> Result) {
  if (!Result)
    return inFile(Path, Result.takeError());
  for (std::string &Warning : *Result)
    Warning = (Path + ": " + Warning).str();
  return Result;
}

Expected<Warnings> loadProfile(Module &M, ModuleAnalysisManager &MAM,
                               const ProfileFile &File,
                               const SolverOptions &Options,
                               StringRef RemappingFile) {
  auto Completed = [&](Expected<Warnings> Found) {
    if (Found)
      append_range(*Found, completeProfile(M, Options));
    return Found;
  };
  switch (File.kind()) {
  case ProfileKind::Measured: {
    Expected<ProfileIndex> Index = File.index();
    return Index ? inFile(File.path(),
                          loadMeasured(M, *Index, Options, RemappingFile))
                 : Index.takeError();
  }
  case ProfileKind::Indexed: {
    Expected<IndexedProfile> Profile = File.indexed();
    return Profile ? inFile(File.path(), loadIndexed(M, MAM, *Profile))
                   : Profile.takeError();
  }
  case ProfileKind::Sampled:
    return Completed(inFile(File.path(), loadSampled(M, MAM, File)));
  default: {
    Expected<TextProfile> Profile = File.text();
    return Profile ? Completed(loadText(M, *Profile, File.path(), Options))
                   : Profile.takeError();
  }
  }
}

bool isTrivialProgram(const Module &M) {
  const Function *Main = M.getFunction("main");
  return Main && !Main->isDeclaration() && none_of(M, [](const Function &F) {
           SmallVector<std::pair<const BasicBlock *, const BasicBlock *>>
               BackEdges;
           if (!F.isDeclaration())
             FindFunctionBackedges(F, BackEdges);
           return !BackEdges.empty();
         });
}

/// Every program has a `main`, so that name shows nothing.
static Expected<bool> isAnotherProgram(const Module &M,
                                       const ProfileIndex &Index) {
  if (const Function *Main = M.getFunction("main");
      !Main || Main->isDeclaration())
    return false;
  Expected<RecordFile> Part = Index.select(definedNames(M));
  if (!Part)
    return Part.takeError();
  UnitName Own = unitNameOf(M);
  for (const RecordFile::Excerpt &F : Part->excerpts()) {
    Expected<UnitName> Unit = readUnitName(F.Module);
    if (!Unit)
      return Unit.takeError();
    if (sys::path::filename(Unit->SourcePath) ==
        sys::path::filename(Own.SourcePath))
      return false;
  }
  return true;
}

/// Code that was prepared at another level differs for that reason alone.
static Error explainByLevel(const Module &M, const ProfileIndex &Index,
                            StringRef Level, Warnings &Stale) {
  Expected<std::optional<Preparation>> Found =
      ModuleBuild::findPreparation(Index, unitNameOf(M));
  if (!Found)
    return Found.takeError();
  if (std::string Trained = Found->value_or(Preparation()).Level;
      !Trained.empty() && Trained != Level)
    Stale.insert(Stale.begin(),
                 formatv("'{0}' was trained at {1}, and is compiled at {2}, so "
                         "its functions differ; use one level for both",
                         M.getModuleIdentifier(), Trained, Level));
  return Error::success();
}

Expected<BuildWarnings> loadForBuild(Module &M, const BuildLoading &How) {
  Expected<SummedProfiles> Sum = sumProfiles(
      How.Sources, How.Late ? FlowKeepLateRecord : FlowKeepEdgeRecord);
  if (!Sum)
    return Sum.takeError();
  const std::optional<ProfileIndex> &Index = Sum->Index;
  BuildWarnings Result;
  if (!Index)
    return Result;
  Expected<bool> IsAnother = inFile(Sum->Names, isAnotherProgram(M, *Index));
  if (!IsAnother)
    return IsAnother.takeError();
  Expected<Warnings> Found =
      How.Late ? loadLate(M, *Index, How.Solver)
               : loadMeasured(M, *Index, How.Solver, How.RemappingFile);
  if (Found)
    (How.Late ? Result.Others : Result.Stale) = *Found;
  // A build also compiles files that the trained program does not hold.
  Error Failure = handleErrors(Found.takeError(), [&](const NoMatch &None) {
    (None.HasChanged ? Result.Stale : Result.Others).push_back(None.message());
  });
  if (*IsAnother)
    append_range(Result.Others, std::exchange(Result.Stale, {}));
  if (!Failure && !Result.Stale.empty())
    Failure = explainByLevel(M, *Index, How.Level, Result.Stale);
  if (Failure)
    return inFile(Sum->Names, std::move(Failure));
  for (std::string &Warning : concat<std::string>(Result.Stale, Result.Others))
    Warning.insert(0, Sum->Names + ": ");
  return *IsAnother && isTrivialProgram(M) ? BuildWarnings() : Result;
}

} // namespace flowkeep
