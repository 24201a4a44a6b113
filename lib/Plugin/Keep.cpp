#include "Plugin/Keep.h"
#include "Plugin/Report.h"
#include "ProfileUpdate/Metadata.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace flowkeep {
namespace {

class Keeper {
public:
  Keeper(PassInstrumentationCallbacks &Callbacks, SolverOptions Options,
         bool VerifyEachPass)
      : Callbacks(Callbacks), Options(Options), VerifyEachPass(VerifyEachPass) {
  }

  void attach(FunctionAnalysisManager &FAM) {
    Tracker = std::make_unique<ProfileTracker>(FAM, Options);
  }

  void before(StringRef Name, const Any &Unit) {
    Role R = Tracker && !IsBusy ? roleOf(Name) : Role::Bystander;
    const auto *const *M = any_cast<const Module *>(&Unit);
    Running.push_back({R, M ? const_cast<Module *>(*M) : nullptr});
    if (M && !IsBusy) {
      Ctx = &(*M)->getContext();
      HasProfile = any_of(
          **M, [](const Function &F) { return F.getEntryCount().has_value(); });
    }
    if (Name == "ModuleToPostOrderCGSCCPassAdaptor" && HasProfile && !IsBusy &&
        Tracker) {
      Tracker->beforeCallGraphWalk(*Running.back().Scope);
      Running.back().WalksCallGraph = true;
    }
    if (R == Role::Aware || R == Role::Loader)
      Tracker->release();
    if (R == Role::Loader && M)
      for_each(*Running.back().Scope, dropStoredCounts);
    if (R == Role::Watched && !HasProfile)
      Running.back().What = Role::Bystander;
    else if (R == Role::Watched)
      Tracker->before(functionsOf(Unit), PassTraits::of(Name, isStock(Name)));
    IsBusy |= Running.back().What != Role::Bystander;
  }

  void after(const PreservedAnalyses &Kept) {
    auto [R, Scope, WalksCallGraph] = Running.pop_back_val();
    if (WalksCallGraph)
      Tracker->afterCallGraphWalk(*Scope);
    if (R == Role::Watched)
      Tracker->after(!Kept.areAllPreserved(), Scope);
    if (R == Role::Watched && VerifyEachPass)
      reportFaults(*Ctx, Tracker->findFlaws());
    if (R != Role::Bystander)
      IsBusy = false;
    // The pipeline may end here: nothing says when it does.
    if (Running.empty() && Tracker)
      Tracker->flush();
  }

  /// Someone else's pass asks for counts, and so looks after them itself.
  void beforeAnalysis(StringRef Name) {
    if (Name != "flowkeep::ProfileAnalysis" || !IsBusy)
      return;
    for (Frame &F : Running)
      if (F.What == Role::Watched) {
        Tracker->after(/*Changed=*/false, nullptr);
        Tracker->release();
        F.What = Role::Aware;
      }
  }

private:
  enum class Role : uint8_t {
    Bystander, ///< It changes nothing itself, or runs inside a watched pass.
    Watched,
    Aware,  ///< It keeps or reads the stored counts.
    Loader, ///< It brings a new profile.
  };
  struct Frame {
    Role What;
    Module *Scope;
    bool WalksCallGraph = false;
  };

  static Role roleOf(StringRef Name) {
    // Following each loop by itself would cost loops times blocks.
    if (Name == "FunctionToLoopPassAdaptor")
      return Role::Watched;
    if (Name.starts_with("flowkeep::") || Name.starts_with("Print") ||
        Name.contains("Bitcode"))
      return Role::Aware;
    if (Name == "PGOInstrumentationUse" || Name == "SampleProfileLoaderPass")
      return Role::Loader;
    bool OnlyRunsOthers =
        Name.starts_with("PassManager<") || Name.ends_with("PassAdaptor") ||
        Name.starts_with("Extra") || Name == "DevirtSCCRepeatedPass" ||
        Name == "ModuleInlinerWrapperPass" || Name == "CoroConditionalWrapper";
    bool OnlyLooks = Name.starts_with("RequireAnalysisPass<") ||
                     Name.starts_with("InvalidateAnalysisPass<") ||
                     Name == "VerifierPass";
    return OnlyRunsOthers || OnlyLooks ? Role::Bystander : Role::Watched;
  }

  bool isStock(StringRef Name) {
    return Name == "FunctionToLoopPassAdaptor" ||
           !Callbacks.getPassNameForClassName(Name).empty();
  }

  static SmallVector<Function *> functionsOf(const Any &Unit) {
    SmallVector<Function *> Functions;
    if (const auto *const *F = any_cast<const Function *>(&Unit))
      Functions.push_back(const_cast<Function *>(*F));
    else if (const auto *const *Component =
                 any_cast<const LazyCallGraph::SCC *>(&Unit))
      for (LazyCallGraph::Node &N : **Component)
        Functions.push_back(&N.getFunction());
    else if (const auto *const *M = any_cast<const Module *>(&Unit))
      append_range(Functions, make_pointer_range(*const_cast<Module *>(*M)));
    return Functions;
  }

  PassInstrumentationCallbacks &Callbacks;
  SolverOptions Options;
  bool VerifyEachPass;
  LLVMContext *Ctx = nullptr;
  std::unique_ptr<ProfileTracker> Tracker;
  SmallVector<Frame> Running;
  bool IsBusy = false;
  bool HasProfile = false;
};

} // namespace

void keepProfile(PassBuilder &Builder, SolverOptions Options,
                 bool VerifyEachPass) {
  PassInstrumentationCallbacks *Callbacks =
      Builder.getPassInstrumentationCallbacks();
  if (!Callbacks)
    return;
  auto K = std::make_shared<Keeper>(*Callbacks, Options, VerifyEachPass);
  Builder.registerAnalysisRegistrationCallback(
      [K](FunctionAnalysisManager &FAM) { K->attach(FAM); });
  Callbacks->registerBeforeNonSkippedPassCallback(
      [K](StringRef Name, const Any &Unit) { K->before(Name, Unit); });
  Callbacks->registerAfterPassCallback(
      [K](StringRef, const Any &, const PreservedAnalyses &Kept) {
        K->after(Kept);
      },
      /*ToFront=*/true);
  Callbacks->registerAfterPassInvalidatedCallback(
      [K](StringRef, const PreservedAnalyses &Kept) { K->after(Kept); },
      /*ToFront=*/true);
  Callbacks->registerBeforeAnalysisCallback(
      [K](StringRef Name, const Any &) { K->beforeAnalysis(Name); });
}

} // namespace flowkeep
