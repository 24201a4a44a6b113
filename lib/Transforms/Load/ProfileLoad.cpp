#include "Transforms/Load/ProfileLoad.h"
#include "ProfileData/Merge.h"
#include "ProfileUpdate/Import.h"
#include "ProfileUpdate/Measured.h"
#include "ProfileUpdate/Metadata.h"
#include "Transforms/Load/Sources.h"
#include "Transforms/Load/Summary.h"

using namespace llvm;

namespace flowkeep {

static Warnings complete(Module &M, const SolverOptions &Options,
                         bool KeepSummary) {
  Warnings Found;
  SummaryBuilder Summary;
  for (Function &F : M) {
    RecoveredProfile Recovered = recoverProfile(F, Options);
    const FunctionProfile &P = Recovered.Profile;
    append_range(Found, Recovered.Warnings);
    if (!P.hasCounts()) {
      clearProfile(F);
      continue;
    }
    if (!Recovered.IsStored)
      storeProfile(P);
    Summary.addFunction(
        map_range(F, [&](BasicBlock &BB) { return P.counts(BB); }));
  }
  if (!KeepSummary || !M.getProfileSummary(/*IsCS=*/false))
    Summary.writeTo(M);
  return Found;
}

Warnings completeProfile(Module &M, const SolverOptions &Options) {
  return complete(M, Options, /*KeepSummary=*/true);
}

static Expected<Warnings> inFile(StringRef Path, Expected<Warnings> Result) {
  if (!Result)
    return inFile(Path, Result.takeError());
  for (std::string &Warning : *Result)
    Warning = (Path + ": " + Warning).str();
  return Result;
}

Expected<Warnings> loadProfile(Module &M, ModuleAnalysisManager &MAM,
                               StringRef Path, const SolverOptions &Options) {
  Expected<ProfileFile> File = readProfileFile(Path);
  if (!File)
    return File.takeError();
  if (const auto *Measured = std::get_if<MeasuredProfile>(&*File))
    return inFile(Path, loadMeasured(M, *Measured, Options));

  const auto *Text = std::get_if<TextProfile>(&*File);
  const auto *Sampled = std::get_if<SampledProfile>(&*File);
  Expected<Warnings> Found =
      Text ? loadText(M, *Text, Path, Options)
           : inFile(Path, Sampled
                              ? annotateFrom(M, MAM, *Sampled)
                              : annotateFrom(M, MAM,
                                             std::get<IndexedProfile>(*File)));
  if (Found)
    append_range(*Found, complete(M, Options, /*KeepSummary=*/!Text));
  return Found;
}

Expected<Warnings> loadForBuild(Module &M, ArrayRef<std::string> Paths,
                                bool Late, const SolverOptions &Options) {
  Expected<SummedProfiles> Sum =
      sumProfiles(Paths, Late ? FlowKeepLateRecord : FlowKeepEdgeRecord);
  if (!Sum)
    return Sum.takeError();
  StringRef Name = Sum->Names;
  if (Name.empty())
    return Warnings();
  Expected<MeasuredProfile> Profile =
      inFile(Name, MeasuredProfile::read(Sum->File, Late));
  if (!Profile)
    return Profile.takeError();
  Expected<Warnings> Found = Late ? loadLate(M, *Profile, Options)
                                  : loadMeasured(M, *Profile, Options);
  // A build also compiles files that the trained program does not hold.
  if (Found.errorIsA<NoMatch>())
    Found = Warnings{toString(Found.takeError())};
  return inFile(Name, std::move(Found));
}

} // namespace flowkeep
