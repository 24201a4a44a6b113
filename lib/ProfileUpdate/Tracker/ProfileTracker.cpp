#include "ProfileUpdate/Tracker/ProfileTracker.h"
#include "Evidence/Shares.h"
#include "Profile/Consistency.h"
#include "Profile/Import.h"
#include "Profile/LoopHints.h"
#include "Profile/Metadata.h"
#include "Profile/Remainder.h"
#include "Profile/Weights.h"
#include "ProfileUpdate/Tracker/InlinedCalls.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/TimeProfiler.h"

#define DEBUG_TYPE "flowkeep"

ALWAYS_ENABLED_STATISTIC(NumFollowed,
                         "Changes to a function that were followed");
ALWAYS_ENABLED_STATISTIC(NumUntouched, "Changes that touched nothing counted");
ALWAYS_ENABLED_STATISTIC(NumUnreported, "Changes that a pass did not report");
ALWAYS_ENABLED_STATISTIC(NumSnapshots, "Snapshots taken");

using namespace llvm;

namespace flowkeep {

/// Analyses that no pass can find in its cache.
template <typename... AnalysesT>
static std::unique_ptr<FunctionAnalysisManager> makePrivateAnalyses() {
  auto FAM = std::make_unique<FunctionAnalysisManager>();
  (FAM->registerPass([] { return AnalysesT(); }), ...);
  return FAM;
}

ProfileTracker::ProfileTracker(FunctionAnalysisManager &FAM,
                               TrackerOptions Options)
    : PrivateAnalyses(
          Options.OnlyWatch
              ? makePrivateAnalyses<AssumptionAnalysis, DominatorTreeAnalysis,
                                    LoopAnalysis, PassInstrumentationAnalysis,
                                    TargetIRAnalysis, TargetLibraryAnalysis>()
              : nullptr),
      FAM(Options.OnlyWatch ? *PrivateAnalyses : FAM),
      Options(std::move(Options)) {}
ProfileTracker::~ProfileTracker() = default;

ProfileTracker::Tracked *ProfileTracker::find(Function &F) const {
  Tracked *T = ByFunction.lookup(&F);
  return T && T->Handle == &F ? T : nullptr;
}

ProfileTracker::Tracked &ProfileTracker::track(Function &F) {
  if (Tracked *T = find(F))
    return *T;
  RecoveredProfile Recovered = recoverProfile(
      F, Options.Solver,
      Options.OnlyWatch ? WeightTrust::Always : WeightTrust::UnlessLoaded);
  Tracked &T = adopt(std::move(Recovered.Profile));
  if (T.Mode != Tracked::Unprofiled && !Recovered.IsStored)
    publish(T);
  if (Options.OnlyWatch && HasAdopted && T.Mode == Tracked::Followed)
    T.P = estimateFromWeights(F, T.P.entryCount().demoted(), WithoutZ3);
  return T;
}

void ProfileTracker::startFrom(FunctionProfile P) { adopt(std::move(P)); }

ProfileTracker::Tracked &ProfileTracker::adopt(FunctionProfile P) {
  Function &F = P.function();
  Tracked &T = *All.emplace_back(std::make_unique<Tracked>(F, All.size()));
  ByFunction[&F] = &T;
  M = F.getParent();
  T.Name = F.getName();
  T.IsLocal = F.hasLocalLinkage();
  T.IsBorrowed = F.hasAvailableExternallyLinkage();
  T.P = std::move(P);
  if (!T.P.hasCounts())
    return T;
  bool Ran = false;
  for (BasicBlock &BB : F) {
    const BlockCounts &Counts = T.P.at(BB);
    Ran |= Counts.Executions.valueOr(1) || Counts.Gained.valueOr(1);
    T.MayHaveRun |= !Counts.Executions.isExactZero() || !Counts.isSealed();
  }
  T.Mode = Ran ? Tracked::Followed : Tracked::NeverRan;
  if (T.Mode == Tracked::NeverRan)
    T.P = FunctionProfile(F);
  else if (Evidence *Known = Evidence::of(F, FAM))
    confirmOrigins(T.P, *Known);
  return T;
}

void ProfileTracker::adopt(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      track(F);
  HasAdopted = true;
}

const FunctionProfile *ProfileTracker::countsOf(Function &F) {
  Tracked &T = track(F);
  return T.Mode == Tracked::Followed ? &T.P : nullptr;
}

void ProfileTracker::touch(Tracked &T) {
  if (!std::exchange(T.IsTouched, true))
    Touched.push_back(&T);
}

void ProfileTracker::remember(Tracked &T) {
  if (T.Mode != Tracked::Followed || (T.IsRemembered && T.IsTagged))
    return;
  TimeTraceScope Scope("FlowKeep: snapshot", T.Name);
  ++NumSnapshots;
  T.Before = Snapshot(T.P, T.Tags);
  Folds.adopt(T.Before, T.Branches);
  T.IsRemembered = T.IsTagged = true;
  touch(T);
}

/// Writes `!prof` for the next pass to read.
void ProfileTracker::publish(Tracked &T) {
  T.IsUnstored = !Options.OnlyWatch;
  T.IsRemembered = false;
  touch(T);
  if (T.Mode != Tracked::Followed || Options.OnlyWatch)
    return;
  Function &F = T.P.function();
  writeEntryCount(F, T.P.entryCount());
  bool WeightsChanged = refreshLoopHints(T.P, FAM);
  for (BasicBlock &BB : F) {
    const BlockCounts &Counts = T.P.at(BB);
    // Code that never ran can wait for store().
    if (Counts.Executions.isExactZero() && Counts.isSealed())
      continue;
    if (Counts.Edges.size() > 1)
      WeightsChanged |= writeWeights(*BB.getTerminator(), Counts.Edges);
    for (Instruction &I : BB)
      if (isCountedSelect(I)) {
        auto [True, False] = T.P.counts(cast<SelectInst>(I));
        writeWeights(I, {True, False});
      } else if (auto *Call = dyn_cast<CallBase>(&I);
                 Call && Call->hasMetadata(LLVMContext::MD_prof)) {
        refreshCallProfile(*Call, Counts.isSealed() ? Counts.Executions
                                                    : T.P.count(I));
      }
  }
  if (WeightsChanged)
    FAM.invalidate(F, PreservedAnalyses::all()
                          .abandon<BranchProbabilityAnalysis>()
                          .abandon<BlockFrequencyAnalysis>());
}

static uint64_t statedCallsOf(const Function &F) {
  std::optional<Function::ProfileCount> Entry = F.getEntryCount();
  return Entry ? Entry->getCount() : 0;
}

void ProfileTracker::before(ArrayRef<Function *> Functions, PassInfo Traits) {
  Pass = std::move(Traits);
  Watched.clear();
  Inlined.clear();
  for (Function *F : Functions) {
    if (F->isDeclaration())
      continue;
    Tracked &T = track(*F);
    Watched.push_back(&T);
    T.StatedCalls = statedCallsOf(*F);
    T.NumUses = Pass.has(KeepsCalls | Inlines) ? UINT_MAX : F->getNumUses();
    remember(T);
    if (Pass.has(Inlines) && T.Mode == Tracked::Followed)
      for (const Site &S : T.Before.Sites)
        if (auto *Callee = cast_or_null<Function>(S.Callee);
            Callee && Callee != F && !Callee->isDeclaration())
          remember(track(*Callee));
    if (Evidence *Known = Pass.has(Inlines) ? Evidence::of(*F, FAM) : nullptr)
      T.Inlining =
          std::make_unique<InlinedOrigins>(*F, T.Before, T.Tags, *Known);
  }
  if (Pass.has(Inlines) && !Watched.empty())
    Listener = std::make_unique<InlineListener>(
        *Watched.front()->function()->getParent(),
        [this](Function *Callee, BasicBlock &Block) {
          extendOrigins(Callee, Block);
        });
}

void ProfileTracker::update(Tracked &T,
                            ArrayRef<InlineListener::Event> Events) {
  Function &F = *T.function();
  TimeTraceScope Scope("FlowKeep: follow a pass", F.getName());
  InlinedCalls Calls(*this, T, Events);
  if (T.Mode != Tracked::Followed || (Pass.has(Inlines) && isEmptied(F))) {
    Calls.settleUnfollowed();
    return;
  }

  // A pass that sends calls elsewhere, to a clone for example, lowers the entry
  // count itself. Inlining and tail-call elimination have models instead.
  if (uint64_t Stated = statedCallsOf(F);
      Stated < T.StatedCalls && !Pass.has(Inlines) &&
      F.getEntryBlock().getNumber() == T.Before.EntryBlock)
    keepRemainder(T.Before, Count::estimated(T.StatedCalls - Stated));

  // Nothing else would invalidate the private analyses.
  if (PrivateAnalyses)
    PrivateAnalyses->clear();
  ++NumFollowed;
  Change C(F, T.Before, T.Tags, Pass, FAM);
  findRecountedLoops(C);
  Calls.findCopies(C);
  if (!follow(
          C, [&](FlowConstraints &S) { Calls.state(S); }, T.P, Options) &&
      !Options.OnlyWatch)
    OptimizationRemarkEmitter(&F).emit([&] {
      return OptimizationRemarkMissed(DEBUG_TYPE, "NotFollowed",
                                      F.getSubprogram(), &F.front())
             << "some counts of " << ore::NV("Function", &F)
             << " are estimated after " << ore::NV("Pass", Pass.Name)
             << ": its branches and side effects cannot all have kept "
                "their counts";
    });
  T.Branches = FoldedCopies::carry(C, T.P);
  if (!Pass.has(Inlines))
    Folds.noteFolds(
        T.Before, T.P.entryCount(), /*NumBodies=*/1,
        [&](unsigned Index) { return C.copiesOf(T.Before.Sites[Index]); }, T.P);
  carryOrigins(C, T.P, [&] {
    refit(
        T.P, Pass.Name,
        [&](FlowConstraints &S) {
          stateEvidence(F, *C.Known, T.P.entryCount(), S);
        },
        Options);
  });
  if (Pass.has(SplitsCoroutines))
    adoptCoroutineParts(C);
  noteDisturbedCallees(T, C);
  T.IsPending = false;
  Calls.settle();
  publish(T);
}

/// Many changes touch no branch, call, store or select.
bool ProfileTracker::isAsRemembered(const Tracked &T) const {
  Function *F = T.function();
  return F && T.Mode == Tracked::Followed && !Pass.Model &&
         !Pass.has(SplitsCoroutines) && statedCallsOf(*F) == T.StatedCalls &&
         T.Before.describes(*F, T.Tags);
}

bool ProfileTracker::after(bool Changed, Module *Scope) {
  bool IsReported = Changed;
  // Some passes change a function, or add one, and report no change.
  Changed = Changed || any_of(Watched, [](Tracked *T) {
              return T->Mode == Tracked::Followed && T->function() &&
                     T->Before.Fingerprint != fingerprintOf(*T->function());
            });
  Changed = Changed || (Scope && any_of(*Scope, [&](Function &F) {
                          return !F.isDeclaration() && !find(F);
                        }));
  NumUnreported += Changed && !IsReported;
  if (Changed) {
    SmallVector<std::pair<Tracked *, ArrayRef<InlineListener::Event>>> Work;
    for (Tracked *T : Watched)
      if (!Listener && isAsRemembered(*T))
        ++NumUntouched;
      else if (!Listener)
        Work.push_back({T, {}});
    if (Listener)
      for (auto &[Caller, Events] : Listener->Events)
        if (Tracked *T = ByFunction.lookup(Caller))
          Work.push_back({T, Events});
    for (Tracked *T : make_first_range(Work))
      T->IsPending = true;
    for (auto [T, Events] : Work) {
      if (T->function())
        update(*T, Events);
      else if (!Events.empty())
        InlinedCalls(*this, *T, Events).settleUnfollowed();
      T->IsPending = false;
    }
    noteDeletions();
    for (Tracked *T : Watched)
      if (!T->function())
        followReplacement(*T);
      // It may have taken over the calls of another, as in `mergefunc`.
      else if (T->NumUses != UINT_MAX &&
               T->function()->hasNUsesOrMore(T->NumUses + 1))
        Disturbed.emplace_back(T->function());
  }
  Listener.reset();
  for (Tracked *T : Watched)
    T->Inlining.reset();
  if (Changed && Scope)
    adoptNewFunctions(*Scope);
  while (!Disturbed.empty())
    if (auto *F = cast_or_null<Function>(Disturbed.pop_back_val()))
      demote(*F);
  Watched.clear();
  return Changed;
}

std::vector<std::string> ProfileTracker::findFlaws() const {
  std::vector<std::string> Found;
  for (Tracked *T : Touched)
    if (T->function() && T->Mode == Tracked::Followed && !T->IsRemembered)
      for (const Flaw &Wrong : findImbalances(T->P))
        Found.push_back(
            SiteNames(*T->function()->getParent()).place(*Wrong.At) + ": " +
            Wrong.Message);
  return Found;
}

void ProfileTracker::flush() {
  store();
  // A new function may have taken over the body of one that is gone.
  if (auto Gone = find_if(
          Touched, [](Tracked *T) { return T->IsTagged && !T->function(); });
      Gone != Touched.end())
    for (Function &F : *M)
      (*Gone)->Tags.strip(F);
  for (Tracked *T : std::exchange(Touched, {})) {
    T->IsTouched = false;
    if (T->function() && std::exchange(T->IsTagged, false))
      T->Tags.strip(*T->function());
  }
}

void ProfileTracker::store() {
  for (Tracked *T : Touched) {
    Function *F = T->function();
    if (!F || !std::exchange(T->IsUnstored, false))
      continue;
    if (T->Mode == Tracked::NeverRan) {
      fillWithZeros(T->P);
      if (T->MayHaveRun)
        demoteAll(T->P);
    }
    if (T->MayKeepCalls) {
      FunctionProfile Estimated = copyOf(T->P);
      demoteAll(Estimated);
      balanceSelects(Estimated);
      storeProfile(Estimated);
    } else {
      storeProfile(T->P);
    }
    for (BasicBlock &BB : *F)
      if (const BlockCounts &Counts = T->P.at(BB);
          Counts.Executions.isExactZero() && Counts.isSealed())
        for (Instruction &I : BB)
          if (auto *Call = dyn_cast<CallBase>(&I))
            refreshCallProfile(*Call, Count::zero());
    if (Options.AddsLoopHints && T->Mode == Tracked::Followed) {
      openColdLoops(T->P);
      addHeaderWeights(T->P, FAM);
    }
    if (Evidence *Known = T->WasInlined ? Evidence::of(*F, FAM) : nullptr)
      Known->store(*F);
    if (T->Mode == Tracked::NeverRan)
      T->P = FunctionProfile(*F);
    FAM.invalidate(*F, PreservedAnalyses::all().abandon<ProfileAnalysis>());
  }
}

void ProfileTracker::release() {
  flush();
  ByFunction.clear();
  All.clear();
  Inlined.clear();
  HasAdopted = false;
}

} // namespace flowkeep
