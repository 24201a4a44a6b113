#include "Load/ProfileLoad.h"
#include "Load/Analyses.h"
#include "Load/Fit.h"
#include "Load/Sources.h"
#include "Load/Stock/Annotated.h"
#include "Load/Summary.h"
#include "Profile/Import.h"
#include "Profile/Measured.h"
#include "Profile/Metadata.h"
#include "ProfileData/Merge.h"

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
                               const SolverOptions &Options) {
  auto Completed = [&](Expected<Warnings> Found) {
    if (Found)
      append_range(*Found, completeProfile(M, Options));
    return Found;
  };
  switch (File.kind()) {
  case ProfileKind::Measured: {
    Expected<ProfileIndex> Index = File.index();
    return Index ? inFile(File.path(), loadMeasured(M, *Index, Options))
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

Expected<Warnings> loadForBuild(Module &M, ArrayRef<ProfileSource> Sources,
                                bool Late, const SolverOptions &Options) {
  Expected<SummedProfiles> Sum =
      sumProfiles(Sources, Late ? FlowKeepLateRecord : FlowKeepEdgeRecord);
  if (!Sum)
    return Sum.takeError();
  const std::optional<ProfileIndex> &Index = Sum->Index;
  if (!Index)
    return Warnings();
  Expected<Warnings> Found =
      Late ? loadLate(M, *Index, Options) : loadMeasured(M, *Index, Options);
  // A build also compiles files that the trained program does not hold.
  if (Found.errorIsA<NoMatch>())
    Found = Warnings{toString(Found.takeError())};
  return inFile(Sum->Names, std::move(Found));
}

} // namespace flowkeep
