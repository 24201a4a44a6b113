#include "Plugin/Following.h"
#include "Audit/Invent.h"
#include "Audit/PassBlame.h"
#include "Plugin/Passes.h"
#include "Plugin/Report.h"
#include "Plugin/StockLoading.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct BalanceChecker : PassObserver {
  void afterPass(const PassRun &Run, bool) override {
    reportFaults(Run.M.getContext(), Run.Tracker.findFlaws());
  }
};

struct Inventor : PassObserver {
  explicit Inventor(uint64_t Seed) : Seed(Seed) {}

  void beforePipeline(Module &M) override {
    if (any_of(M, [](Function &F) { return F.getEntryCount().has_value(); }))
      return;
    inventProfile(M, Seed);
    // In clang, loading a profile leaves this for the passes to find.
    Analyses->getResult<ProfileSummaryAnalysis>(M).refresh();
  }

  uint64_t Seed;
  ModuleAnalysisManager *Analyses = nullptr;
};

/// A plugin never learns that the pipeline has ended, so it reports as it goes.
class AuditReporter : public StepListener {
public:
  explicit AuditReporter(AuditMode Mode)
      : Mode(Mode),
        Judge(Mode == AuditMode::Strict ? StrictTolerance : UsualTolerance) {}

  void onStep(const Step &S, Module &M, ArrayRef<Function *>) override {
    Judge.add(S);
    std::vector<std::string> Messages;
    for (const Finding &F : std::exchange(Judge.Findings, {}))
      if (F.Kind != Finding::Guess)
        Messages.push_back(
            (F.place() + ": after " + F.Pass + ", " + F.describe()).str());
    (Mode == AuditMode::Warn ? reportWarnings : reportFaults)(M.getContext(),
                                                              Messages);
  }

private:
  AuditMode Mode;
  PassBlame Judge;
};

} // namespace

/// Only a .fkprof says how many modules the program has.
static bool isOfOneModule(ArrayRef<ProfileSource> Profiles) {
  std::optional<ProfileIndex> Index =
      Profiles.size() == 1 ? expectedToOptional(Profiles.front().index())
                           : std::nullopt;
  return Index && Index->numRecords(FlowKeepEdgeRecord) == 1;
}

void registerFollowing(PassBuilder &Builder, const FollowingOptions &Options) {
  PassInstrumentationCallbacks *Callbacks =
      Builder.getPassInstrumentationCallbacks();
  bool Audits = Options.Audit != AuditMode::Off;
  if (!Callbacks || (!Options.Keep && !Audits))
    return;
  std::vector<std::shared_ptr<PassObserver>> Observers;
  if (Options.VerifyEachPass)
    Observers.push_back(std::make_shared<BalanceChecker>());
  if (Audits && Options.Seed) {
    auto Maker = std::make_shared<Inventor>(*Options.Seed);
    Builder.registerAnalysisRegistrationCallback(
        [Maker](ModuleAnalysisManager &MAM) { Maker->Analyses = &MAM; });
    Observers.push_back(Maker);
  }
  if (Audits)
    Observers.push_back(std::make_shared<Recorder>(
        [Callbacks](StringRef Class) {
          StringRef Name = Callbacks->getPassNameForClassName(Class);
          return Name.empty() ? Class : Name;
        },
        std::vector<std::shared_ptr<StepListener>>{
            std::make_shared<AuditReporter>(Options.Audit)}));
  TrackerOptions Tracking{Options.Solver, /*OnlyWatch=*/!Options.Keep};
  Tracking.AfterSolving = Options.AfterSolving;
  Tracking.HasOtherModules = [Profiles = Options.Profiles,
                              Answer = std::optional<bool>()]() mutable {
    if (!Answer)
      Answer = !isOfOneModule(Profiles);
    return *Answer;
  };
  followPipeline(Builder, Tracking, std::move(Observers));
  if (!Options.Keep)
    return;
  registerStockLoading(Builder);
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel,
         ThinOrFullLTOPhase Phase) {
        if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
          Passes.addPass(DemoteExportedPass());
      });
  Builder.registerOptimizerLastEPCallback(
      [Profiles = Options.Profiles](ModulePassManager &Passes,
                                    OptimizationLevel,
                                    ThinOrFullLTOPhase Phase) {
        if (Phase != ThinOrFullLTOPhase::ThinLTOPostLink &&
            !isOfOneModule(Profiles))
          Passes.addPass(DemoteSharedPass());
      });
}

} // namespace flowkeep
