/// \file
/// Loads a .profdata.

#include "Load/Fit.h"
#include "Load/Sources.h"
#include "Load/Stock/StockCounts.h"
#include "Profile/Measured.h"
#include "Profile/Metadata.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <map>

#define DEBUG_TYPE "profile-load"

using namespace llvm;

namespace flowkeep {

/// A .profdata names a local function by the path that the compiler was given.
/// Returns the path of the same file under which most of them are found.
static Expected<std::string> findTrainedPath(const Module &M,
                                             const IndexedProfile &Profile) {
  auto IsLocal = [](const Function *F) { return F && F->hasLocalLinkage(); };
  auto IsNamed = [&](const Function &F) {
    return IsLocal(&F) && Profile.names(getIRPGOFuncName(F));
  };
  const std::string &Own = M.getSourceFileName();
  if (none_of(make_pointer_range(M), IsLocal) || any_of(M, IsNamed))
    return Own;
  Expected<std::vector<IndexedFunction>> Functions = Profile.functions();
  if (!Functions)
    return Functions.takeError();
  std::map<std::string, unsigned> Votes;
  for (const IndexedFunction &F : *Functions)
    if (F.Unit && IsLocal(M.getFunction(F.Name)) &&
        sys::path::filename(F.Unit->SourcePath) == sys::path::filename(Own))
      ++Votes[F.Unit->SourcePath];
  return Votes.size() == 1 ? Votes.begin()->first : Own;
}

static std::string listSome(ArrayRef<std::string> Names) {
  constexpr size_t MaxListed = 5;
  std::string Listed = "'" + join(Names.take_front(MaxListed), "', '") + "'";
  if (Names.size() > MaxListed)
    Listed += formatv(" and {0} more", Names.size() - MaxListed);
  return Listed;
}

static std::string howToEmit(const Module &M, StringRef Source) {
  std::string Advice =
      "a .profdata fits the front end's IR, made with the sources, flags and "
      "-O level of the training build; emit that with: clang-22 -O2 -Xclang "
      "-disable-llvm-passes -emit-llvm -c ";
  raw_string_ostream OS(Advice);
  sys::printArg(OS, Source == M.getModuleIdentifier() ? "SOURCE" : Source,
                /*Quote=*/false);
  return Advice;
}

/// An edit to the source changes some functions, which is only worth a warning.
/// The wrong kind of IR fits by chance, if at all.
static bool isWrongKind(const Module &M, const ModuleFit &Fit,
                        bool WasFromFrontEnd) {
  if (Fit.Different.empty())
    return false;
  if (!Fit.NumFitting || isOptimised(M))
    return true;
  if (any_of(M, std::mem_fn(&Function::hasOptNone)) && !WasFromFrontEnd)
    return Fit.Different.size() >= Fit.NumBranching;
  return !WasFromFrontEnd && !Fit.NumBranching;
}

static Expected<Warnings> judge(const Module &M, const ModuleFit &Fit,
                                bool WasFromFrontEnd, StringRef Source) {
  if (isWrongKind(M, Fit, WasFromFrontEnd))
    return createStringError(formatv(
        "the profile does not fit '{0}'{1}: it has another CFG for {2}; {3}",
        M.getModuleIdentifier(),
        isOptimised(M) ? ", which is already optimised" : "",
        listSome(Fit.Different), howToEmit(M, Source)));
  if (!Fit.NumFitting && !all_of(M, std::mem_fn(&Function::isDeclaration)))
    return matchesNothing(
        M, std::string("its code was not linked into the trained program, or "
                       "never ran and was left out by --sparse"));
  Warnings Found;
  if (!Fit.Different.empty())
    Found.push_back(formatv("no counts for {0}, which had another CFG in "
                            "training; {1}",
                            listSome(Fit.Different), howToEmit(M, Source)));
  if (!Fit.Absent.empty())
    Found.push_back(
        formatv("no counts for {0}, which the profile does not name",
                listSome(Fit.Absent)));
  return Found;
}

static void prepare(Module &M, TrainingBuild Build) {
  for_each(M, clearProfile);
  prepareAs(M, Build);
  auto First = find_if_not(M, std::mem_fn(&Function::isDeclaration));
  if (First != M.end())
    OptimizationRemarkEmitter(&*First).emit([&] {
      return OptimizationRemark(DEBUG_TYPE, "Prepared", &*First)
             << "brought the IR to the point where clang instruments it at "
             << ore::NV("Build", Build.describe())
             << ", since the profile fits there";
    });
}

/// LLVM placed the counters by the probabilities of the branches. Those that an
/// earlier profile has changed are forgotten here, and this returns if there
/// were any.
static bool forgetEarlierProfile(ArrayRef<FunctionCounters> Measured) {
  bool HadProfile = false;
  for (const FunctionCounters &Own : Measured)
    if (Own.Fit == FunctionCounters::Fits && Own.F->getEntryCount()) {
      clearProfile(*Own.F);
      Own.F->removeFnAttr(Attribute::Cold);
      HadProfile = true;
    }
  return HadProfile;
}

Expected<Warnings> loadIndexed(Module &M, ModuleAnalysisManager &MAM,
                               const IndexedProfile &Profile) {
  if (Error E = Profile.checkCountsEdges())
    return E;
  Expected<std::string> TrainedPath = findTrainedPath(M, Profile);
  if (!TrainedPath)
    return TrainedPath.takeError();
  std::string Source = M.getSourceFileName();
  M.setSourceFileName(*TrainedPath);
  scope_exit RestorePath([&] { M.setSourceFileName(Source); });

  bool WasFromFrontEnd = isFromFrontEnd(M);
  auto Match = [&] {
    return matchCounters(
        M, MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
        Profile, /*IsCS=*/false);
  };
  // IR that is plainly at the profile's point needs no trials.
  std::vector<FunctionCounters> Measured;
  if (!WasFromFrontEnd)
    Measured = Match();
  if (!ModuleFit(Measured).isConvincing()) {
    if (std::optional<TrainingBuild> Build = preparationOf(M).Level.empty()
                                                 ? chooseBuild(M, Profile)
                                                 : std::nullopt) {
      MAM.invalidate(M, PreservedAnalyses::none());
      prepare(M, *Build);
    }
    Measured = Match();
  }
  ModuleFit Fit(Measured);
  Expected<Warnings> Found = judge(M, Fit, WasFromFrontEnd, Source);
  if (!Found)
    return Found;
  bool HadProfile = forgetEarlierProfile(Measured);
  if (HadProfile) {
    MAM.invalidate(M, PreservedAnalyses::none());
    Measured = Match();
    Found->push_back("the module already had a profile, which may have moved "
                     "LLVM's counters, so its counts are estimates");
  }

  FunctionAnalysisManager &FAM =
      MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  StockCounts Counts = deriveCounts(M, Measured, FAM);
  if (HadProfile || (isOptimised(M) && !Fit.NumBranching))
    Counts.demote();
  M.setProfileSummary(
      Profile.reader().getSummary(/*UseCS=*/false).getMD(M.getContext()),
      ProfileSummary::PSK_Instr);
  ProfileSummaryInfo Summary(M);
  for (const FunctionProfile &P : Counts.Profiles)
    addProfileHints(P, Summary, FAM, /*Late=*/false);
  for (const FunctionCounters &Own : Measured)
    if (Own.ran())
      annotateValues(Own, Profile, FAM);
  Counts.store(FAM);
  if (Counts.Contradicted)
    Found->push_back(formatv(
        "the counters of '{0}' cannot all be true, as happens when they are "
        "sampled, when threads race on them, or when two source files have one "
        "path, so all counts are estimates",
        Counts.Contradicted->getName()));
  return Found;
}

} // namespace flowkeep
