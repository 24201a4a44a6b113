#include "Plugin/Passes.h"
#include "Load/ProfileLoad.h"
#include "Plugin/Report.h"
#include "Profile/Import.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "Profile/Sites.h"
#include "Verify/Print.h"
#include "flowkeep/ProfileUpdate/PathAnalysis.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "flowkeep/Verify/Verifier.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Remarks/HotnessThresholdParser.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

static void report(Module &M, Expected<Warnings> Result) {
  if (Result)
    reportWarnings(M.getContext(), *Result);
  else
    reportBadInput(M.getContext(), Result.takeError());
}

PreservedAnalyses ProfileGenPass::run(Module &M,
                                      ModuleAnalysisManager &MAM) const {
  report(M,
         instrumentModule(
             M,
             MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
             Options));
  return PreservedAnalyses::none();
}

PreservedAnalyses TraceGenPass::run(Module &M, ModuleAnalysisManager &) const {
  if (Error E = traceModule(M, Options))
    reportBadInput(M.getContext(), std::move(E));
  return PreservedAnalyses::none();
}

static PreservedAnalyses afterLoading(Module &M, ModuleAnalysisManager &MAM) {
  // This analysis is never invalidated.
  if (auto *Summary = MAM.getCachedResult<ProfileSummaryAnalysis>(M))
    Summary->refresh();
  return PreservedAnalyses::none();
}

PreservedAnalyses ProfileLoadPass::run(Module &M,
                                       ModuleAnalysisManager &MAM) const {
  if (Source) {
    Expected<ProfileFile> File = Source->open();
    report(M, File ? loadProfile(M, MAM, *File, Solver) : File.takeError());
    return afterLoading(M, MAM);
  }
  report(M, completeProfile(M, Solver));
  if (!all_of(M, std::mem_fn(&Function::isDeclaration)) &&
      none_of(M, [](Function &F) {
        return F.getEntryCount() || hasBranchWeights(F);
      }))
    reportWarnings(M.getContext(),
                   M.getModuleIdentifier() +
                       ": no function has a profile; give profile-load one "
                       "with -flowkeep-profile");
  return afterLoading(M, MAM);
}

static cl::opt<std::optional<uint64_t>, /*ExternalStorage=*/false,
               remarks::HotnessThresholdParser>
    RemarksWithHotness(
        "flowkeep-remarks-with-hotness", cl::Hidden,
        cl::desc("For `flowkeep cc`: the least hotness of a remark"));

static bool isStockOptionOn(StringRef Name) {
  auto *Option =
      static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup(Name));
  return Option && *Option;
}

PreservedAnalyses ProfileUsePass::run(Module &M,
                                      ModuleAnalysisManager &MAM) const {
  if (RemarksWithHotness.getNumOccurrences()) {
    M.getContext().setDiagnosticsHotnessRequested(true);
    M.getContext().setDiagnosticsHotnessThreshold(RemarksWithHotness);
  }
  Expected<BuildWarnings> Found = loadForBuild(M, How);
  if (Found) {
    if (isStockOptionOn("no-pgo-warn-mismatch"))
      Found->Stale.clear();
    for (Function &F : M)
      if (!How.Late && !F.isDeclaration() && !F.getEntryCount() &&
          isStockOptionOn("pgo-warn-missing-function"))
        Found->Stale.push_back(
            ("the profile has no counts for '" + F.getName() + "'").str());
    reportStale(M.getContext(), Found->Stale);
    reportWarnings(M.getContext(), Found->Others);
  } else {
    reportBadInput(M.getContext(), Found.takeError());
  }
  addProfileHints(
      M, MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
      How.Late);
  return afterLoading(M, MAM);
}

PreservedAnalyses DemoteExportedPass::run(Module &M, ModuleAnalysisManager &) {
  for (Function &F : M) {
    if (F.hasLocalLinkage() || F.hasAvailableExternallyLinkage() ||
        F.isInterposable() || F.hasFnAttribute(Attribute::NoInline) ||
        F.getName() == "main" || !hasStoredCounts(F))
      continue;
    FunctionProfile P = recoverProfile(F, WithoutZ3).Profile;
    // What never ran has no calls to lose.
    if (!P.hasCounts() || P.entryCount().isExactZero())
      continue;
    demoteAll(P);
    storeProfile(P);
  }
  return PreservedAnalyses::all().abandon<ProfileAnalysis>();
}

PreservedAnalyses DemoteSharedPass::run(Module &M, ModuleAnalysisManager &) {
  auto IsShared = [](const Function *F) {
    return F && (F->hasLinkOnceODRLinkage() || F->hasWeakODRLinkage()) &&
           !F->hasFnAttribute(Attribute::NoInline) && hasStoredCounts(*F);
  };
  if (none_of(make_pointer_range(M), IsShared))
    return PreservedAnalyses::all();
  DenseMap<const Function *, uint64_t> Calls;
  std::vector<FunctionProfile> Shared;
  for (Function &F : M) {
    std::optional<Function::ProfileCount> Entry = F.getEntryCount();
    if (!Entry || !Entry->getCount())
      continue;
    auto [State, P] = readStoredProfile(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && IsShared(Call->getCalledFunction()))
        Calls[Call->getCalledFunction()] += P.count(*I.getParent()).valueOr(0);
    if (State == StoredProfile::Present && IsShared(&F) &&
        P.entryCount().isExact())
      Shared.push_back(std::move(P));
  }
  for (FunctionProfile &P : Shared)
    if (Calls.lookup(&P.function()) < P.entryCount().value()) {
      demoteAll(P);
      storeProfile(P);
    }
  return PreservedAnalyses::all().abandon<ProfileAnalysis>();
}

PreservedAnalyses ProfileVerifyPass::run(Module &M,
                                         ModuleAnalysisManager &) const {
  Warnings Faults;
  bool Checked = false;
  for (Function &F : M)
    if (std::optional<Warnings> Found = verifyProfile(F)) {
      append_range(Faults, *Found);
      Checked = true;
    }
  if (!Checked)
    reportWarnings(
        M.getContext(),
        M.getModuleIdentifier() +
            ": no function has counts to verify; run profile-load first");
  (OnlyWarn ? reportWarnings : reportFaults)(M.getContext(), Faults);
  return PreservedAnalyses::all();
}

PreservedAnalyses ProfileVerifyPass::run(Function &F,
                                         FunctionAnalysisManager &) const {
  (OnlyWarn ? reportWarnings : reportFaults)(
      F.getContext(), verifyProfile(F).value_or(Warnings()));
  return PreservedAnalyses::all();
}

PreservedAnalyses ProfilePrinterPass::run(Function &F,
                                          FunctionAnalysisManager &FAM) const {
  SiteNames Names(*F.getParent());
  buffer_ostream OS(errs());
  printProfile(OS, FAM.getResult<ProfileAnalysis>(F), Names, nullptr);
  return PreservedAnalyses::all();
}

PreservedAnalyses PathPrinterPass::run(Function &F,
                                       FunctionAnalysisManager &FAM) {
  const PathProfile &Paths = FAM.getResult<PathAnalysis>(F);
  SiteNames Names(*F.getParent());
  buffer_ostream OS(errs());
  OS << "function " << F.getName() << ": " << Paths.size() << " paths\n";
  if (Error E = Paths.forEach(PathOrder::ByCount, [&](Path P) {
        OS << formatv(
            "  path {0}: {1} ({2:p} of the function, {3:p} of the program):",
            P.Number, P.Runs, Paths.shareOfFunction(P),
            Paths.shareOfProgram(P));
        for (BasicBlock *BB : Paths.blocks(P))
          OS << ' ' << Names.of(*BB);
        OS << '\n';
        return true;
      }))
    reportBadInput(F.getContext(), std::move(E));
  return PreservedAnalyses::all();
}

void verifyAfterEdit(Function &F, StringRef Edit,
                     ArrayRef<std::string> Conflicts) {
  Warnings Faults = Conflicts.vec();
  append_range(Faults, verifyProfile(F).value_or(Warnings()));
  std::string Broken;
  if (raw_string_ostream OS(Broken); verifyFunction(F, &OS))
    Faults.push_back(
        ("function '" + F.getName() + "' is not valid IR: " + Broken).str());
  for (std::string &Fault : Faults)
    Fault = ("after " + Edit + ": " + Fault).str();
  reportFaults(F.getContext(), Faults);
}

} // namespace flowkeep
