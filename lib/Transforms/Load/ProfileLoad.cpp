#include "Transforms/Load/ProfileLoad.h"
#include "ProfileUpdate/Consistency.h"
#include "ProfileUpdate/Import.h"
#include "ProfileUpdate/Measured.h"
#include "ProfileUpdate/Metadata.h"
#include "ProfileUpdate/Network.h"
#include "ProfileUpdate/Origin.h"
#include "Transforms/Load/Sources.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/ProfileCommon.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// The summary sets the thresholds for hot and cold. It describes the whole
/// profile, not one module's part, or modules would disagree and fail to link.
class SummaryBuilder {
public:
  template <typename RangeT> void addFunction(RangeT &&Blocks) {
    for (auto [Index, Counts] : enumerate(Blocks)) {
      if (Index == 0)
        Builder.addEntryCount(Counts.Executions.value());
      else
        Builder.addInternalCount(Counts.Executions.value());
      Empty = false;
    }
  }

  void writeTo(Module &M) {
    if (!Empty)
      M.setProfileSummary(Builder.getSummary()->getMD(M.getContext()),
                          ProfileSummary::PSK_Instr);
  }

private:
  InstrProfSummaryBuilder Builder{ProfileSummaryBuilder::DefaultCutoffs.vec()};
  bool Empty = true;
};

} // namespace

void adoptProfile(const FunctionProfile &P) {
  storeProfile(P);
  assignOrigins(P);
}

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
      adoptProfile(P);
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

Expected<Warnings> loadMeasured(Module &M, const MeasuredProfile &Profile,
                                const SolverOptions &Options) {
  for_each(M, clearProfile);
  Warnings Conflicts;
  Expected<Warnings> Found = matchProfile(M, Profile, [&](FunctionProfile &P) {
    // Counters that threads raced on need not balance.
    if (!findImbalances(P).empty())
      append_range(Conflicts, ProfileNetwork(P).solveOrRepair(Options));
    else
      balanceSelects(P);
    adoptProfile(P);
  });
  if (!Found)
    return Found;
  append_range(*Found, Conflicts);
  SummaryBuilder Summary;
  for (const MeasuredFunction &F : Profile.functions())
    Summary.addFunction(F.Blocks);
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
                               StringRef Path, const SolverOptions &Options) {
  Expected<ProfileFile> File = readProfileFile(Path);
  if (!File)
    return File.takeError();
  if (const auto *Measured = std::get_if<MeasuredProfile>(&*File))
    return inFile(Path, loadMeasured(M, *Measured, Options));

  const auto *Text = std::get_if<TextProfile>(&*File);
  Expected<Warnings> Found =
      Text ? loadText(M, *Text, Path, Options)
           : inFile(Path, annotateFromIndexed(M, MAM,
                                              std::get<IndexedProfile>(*File)));
  if (Found)
    append_range(*Found, complete(M, Options, /*KeepSummary=*/!Text));
  return Found;
}

} // namespace flowkeep
