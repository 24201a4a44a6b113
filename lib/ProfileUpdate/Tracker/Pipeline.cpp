#include "ProfileUpdate/Tracker/Pipeline.h"
#include "Profile/Metadata.h"
#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace flowkeep {

namespace {

class PipelineFollower {
public:
  PipelineFollower(PassInstrumentationCallbacks &Callbacks,
                   TrackerOptions Options,
                   std::vector<std::shared_ptr<PassObserver>> Observers)
      : Callbacks(Callbacks), Options(std::move(Options)),
        Observers(std::move(Observers)) {}

  void attach(FunctionAnalysisManager &FAM) {
    Options.AddsLoopHints = true;
    Tracker = std::make_unique<ProfileTracker>(FAM, Options);
  }

  void expectDefaultPipeline() { IsInDefaultPipeline = true; }

  void before(StringRef Name, const Any &Unit) {
    const auto *const *Whole = any_cast<const Module *>(&Unit);
    Frame Next{Role::Bystander, Name, Whole != nullptr};
    if (!Tracker || IsBusy) {
      Next.IsInner = !onlyRunsOthers(Name);
      Next.Fingerprint = fingerprintOfLoop(Unit);
      Running.push_back(Next);
      return;
    }
    if (Whole)
      enterModule(const_cast<Module &>(**Whole));
    Next.What = roleOf(Name);
    if (!HasProfile && Next.What != Role::Loader)
      Next.What = Role::Bystander;
    Running.push_back(Next);
    IsBusy = Next.What != Role::Bystander && Next.What != Role::Nested;

    switch (Next.What) {
    case Role::Bystander:
      break;
    case Role::Nested:
      tell(&PassObserver::beforeModule, *M, *Tracker);
      if (isCGSCCPipeline(Name))
        Tracker->beforeCGSCCPipeline(*M);
      break;
    case Role::Watched:
      beforeWatched(Next, Unit);
      break;
    case Role::Reader:
      removeTags();
      break;
    case Role::Aware:
      Tracker->release();
      announce(Next, functionsOf(Unit));
      break;
    case Role::Loader:
      removeTags();
      Tracker->release();
      tell(&PassObserver::beforeLoading);
      break;
    }
  }

  /// \p Unit is empty if the pass has deleted it.
  void after(const PreservedAnalyses &Kept, const Any &Unit) {
    Frame Done = Running.pop_back_val();
    bool Changed = !Kept.areAllPreserved();
    if (Done.IsInner && HasProfile &&
        (Changed || Done.Fingerprint != fingerprintOfLoop(Unit)))
      tell(&PassObserver::afterInnerPass, Done.Name);
    if (Done.What == Role::Nested) {
      if (isCGSCCPipeline(Done.Name))
        Tracker->afterCGSCCPipeline(*M);
      tell(&PassObserver::afterNestedPipeline, *M, *Tracker);
    } else if (Done.What == Role::Watched) {
      Changed = Tracker->after(Changed, Done.IsModulePass ? M : nullptr);
    } else if (Done.What == Role::Loader && Changed &&
               !Done.Name.starts_with("flowkeep::")) {
      for_each(*M, dropStoredCounts);
    }
    if (Done.What == Role::Watched || Done.What == Role::Aware)
      tellOfRun(Done, &PassObserver::afterPass, Changed);
    if (Done.What != Role::Bystander)
      IsBusy = false;
    // Each of LLVM's default pipelines ends with this pass. Any other may end
    // at any time.
    if (Done.Name == "AnnotationRemarksPass")
      IsInDefaultPipeline = false;
    if (!Running.empty() || !Tracker || Options.DiscardsIR)
      return;
    if (IsInDefaultPipeline)
      Tracker->store();
    else
      removeTags();
  }

  /// Someone else's pass asks for counts, and so looks after them itself.
  void beforeAnalysis(StringRef Name) {
    if (Name != "flowkeep::ProfileAnalysis" || !IsBusy || Options.OnlyWatch)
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
    Nested,    ///< It runs a function or CGSCC pipeline over the module.
    Watched,
    Reader, ///< It prints or writes the IR.
    Aware,  ///< It keeps the stored counts.
    Loader, ///< It brings a new profile.
  };
  struct Frame {
    Role What;
    StringRef Name;
    bool IsModulePass;
    bool IsInner = false;
    uint64_t Fingerprint = 0;
  };

  template <typename EventT, typename... ArgsT>
  void tell(EventT Event, ArgsT &&...Args) {
    for (const std::shared_ptr<PassObserver> &Observer : Observers)
      (*Observer.*Event)(Args...);
  }

  template <typename EventT, typename... ArgsT>
  void tellOfRun(const Frame &Pass, EventT Event, ArgsT... Args) {
    if (Observers.empty())
      return;
    SmallVector<Function *> Functions;
    for (const WeakVH &Handle : Given)
      if (auto *F = cast_or_null<Function>(Handle); F && !F->isDeclaration())
        Functions.push_back(F);
    tell(Event, PassRun{Pass.Name, *M, Functions, Pass.IsModulePass, *Tracker},
         Args...);
  }

  /// Only observers need to know which of the loop passes changed a loop.
  uint64_t fingerprintOfLoop(const Any &Unit) const {
    uint64_t Hash = 0;
    if (const auto *const *L = any_cast<const Loop *>(&Unit);
        L && !Observers.empty())
      for (const BasicBlock *BB : (*L)->blocks()) {
        Hash += fingerprintOf(*BB);
        for (const Instruction &I : *BB)
          if (conditionOf(I))
            Hash += hash_combine(&I, I.getMetadata(LLVMContext::MD_prof));
      }
    return Hash;
  }

  void enterModule(Module &Whole) {
    if (!std::exchange(M, &Whole))
      tell(&PassObserver::beforePipeline, Whole);
    HasProfile = any_of(
        Whole, [](const Function &F) { return F.getEntryCount().has_value(); });
  }

  void announce(const Frame &Pass, ArrayRef<Function *> Functions) {
    if (Pass.IsModulePass)
      tell(&PassObserver::beforeModule, *M, *Tracker);
    if (!Observers.empty())
      Given.assign(Functions.begin(), Functions.end());
    tellOfRun(Pass, &PassObserver::beforePass);
  }

  void beforeWatched(const Frame &Pass, const Any &Unit) {
    SmallVector<Function *> Functions = functionsOf(Unit);
    announce(Pass, Functions);
    Tracker->before(Functions, PassInfo::of(Pass.Name, isStock(Pass.Name),
                                            any_cast<const Function *>(&Unit)));
    // It would take a difference in tags for a difference in code.
    if (Pass.Name == "MergeFunctionsPass")
      removeTags();
  }

  void removeTags() {
    Tracker->flush();
    tell(&PassObserver::removeTags);
  }

  static bool isCGSCCPipeline(StringRef Name) {
    return Name == "ModuleToPostOrderCGSCCPassAdaptor";
  }

  static bool onlyRunsOthers(StringRef Name) {
    return Name.starts_with("PassManager<") || Name.ends_with("PassAdaptor") ||
           Name.starts_with("Extra") || Name == "DevirtSCCRepeatedPass" ||
           Name == "ModuleInlinerWrapperPass" ||
           Name == "CoroConditionalWrapper";
  }

  Role roleOf(StringRef Name) const {
    // Following each loop by itself would cost loops times blocks.
    if (Name == "FunctionToLoopPassAdaptor")
      return Role::Watched;
    if (isCGSCCPipeline(Name) || Name == "ModuleToFunctionPassAdaptor")
      return Role::Nested;
    if (is_contained({"PGOInstrumentationUse", "SampleProfileLoaderPass",
                      "flowkeep::ProfileLoadPass", "flowkeep::ProfileUsePass"},
                     Name))
      return Role::Loader;
    if (Name.starts_with("Print") || Name.contains("Bitcode"))
      return Role::Reader;
    if (Name.starts_with("flowkeep::") && !Options.OnlyWatch)
      return Role::Aware;
    bool OnlyLooks =
        Name.starts_with("RequireAnalysisPass<") ||
        Name.starts_with("InvalidateAnalysisPass<") ||
        is_contained({"VerifierPass", "AnnotationRemarksPass",
                      "CanonicalizeAliasesPass", "NameAnonGlobalPass"},
                     Name);
    return onlyRunsOthers(Name) || OnlyLooks ? Role::Bystander : Role::Watched;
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
    else if (const auto *const *Whole = any_cast<const Module *>(&Unit))
      append_range(Functions,
                   make_pointer_range(*const_cast<Module *>(*Whole)));
    return Functions;
  }

  PassInstrumentationCallbacks &Callbacks;
  TrackerOptions Options;
  std::vector<std::shared_ptr<PassObserver>> Observers;
  std::unique_ptr<ProfileTracker> Tracker;
  Module *M = nullptr;
  SmallVector<Frame> Running;
  std::vector<WeakVH> Given;
  bool IsInDefaultPipeline = false;
  bool IsBusy = false;
  bool HasProfile = false;
};

} // namespace

void followPipeline(PassBuilder &Builder, TrackerOptions Options,
                    std::vector<std::shared_ptr<PassObserver>> Observers) {
  PassInstrumentationCallbacks &Callbacks =
      *Builder.getPassInstrumentationCallbacks();
  auto F = std::make_shared<PipelineFollower>(Callbacks, std::move(Options),
                                              std::move(Observers));
  Callbacks.registerBeforeNonSkippedPassCallback(
      [F](StringRef Name, const Any &Unit) { F->before(Name, Unit); });
  Callbacks.registerAfterPassCallback(
      [F](StringRef, const Any &Unit, const PreservedAnalyses &Kept) {
        F->after(Kept, Unit);
      },
      /*ToFront=*/true);
  Callbacks.registerAfterPassInvalidatedCallback(
      [F](StringRef, const PreservedAnalyses &Kept) { F->after(Kept, {}); },
      /*ToFront=*/true);
  Callbacks.registerBeforeAnalysisCallback(
      [F](StringRef Name, const Any &) { F->beforeAnalysis(Name); });
  Builder.registerAnalysisRegistrationCallback(
      [F](FunctionAnalysisManager &FAM) { F->attach(FAM); });
  Builder.registerOptimizerLastEPCallback(
      [F](ModulePassManager &, OptimizationLevel, ThinOrFullLTOPhase) {
        F->expectDefaultPipeline();
      });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [F](ModulePassManager &, OptimizationLevel) {
        F->expectDefaultPipeline();
      });
}

} // namespace flowkeep
