/// \file
/// The part of the tracker that carries a change in one function over to the
/// functions that it calls.

#include "Evidence/Shares.h"
#include "Profile/Arithmetic.h"
#include "Profile/Import.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "ProfileUpdate/Tracker/Models/Calls.h"
#include "ProfileUpdate/Tracker/Tracked.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

/// Makes the guesses in \p P balance.
static void rebalance(FunctionProfile &P, Count Calls) {
  if (!ProfileNetwork(P).solve(WithoutZ3))
    P = estimateFromWeights(P.function(), Calls.demoted(), WithoutZ3);
}

/// Drops its counts if the inliner has dropped its body.
bool ProfileTracker::retireIfGone(Tracked &Callee) {
  if (Callee.Mode != Tracked::Followed || Callee.IsPending ||
      (Callee.function() && !isEmptied(*Callee.function())))
    return false;
  Callee.Mode = Tracked::NeverRan;
  Callee.MayHaveRun = false;
  publish(Callee);
  return true;
}

/// \p Calls of it have been inlined. Its callees run as often as before.
void ProfileTracker::takeCalls(Tracked &Callee, Count Calls,
                               Statements StateRemainder) {
  if (Callee.Mode != Tracked::Followed)
    return;
  Callee.WasInlined |= !Calls.isExactZero();
  if (Callee.IsPending) {
    keepRemainder(Callee.Before, Calls);
  } else if (!retireIfGone(Callee) && !Calls.isExactZero()) {
    bool WasRemembered = Callee.IsRemembered;
    keepRemainder(Callee.P, Calls);
    Function &F = Callee.P.function();
    Evidence *Known = Evidence::of(F, FAM);
    bool HasContexts = Known && Known->hasContexts();
    if (StateRemainder || HasContexts)
      Folds.noteRefit(Callee.P, Callee.Branches, [&] {
        refit(
            Callee.P, Pass.Name,
            [&](FlowConstraints &S) {
              if (HasContexts)
                stateEvidence(F, *Known, Callee.P.entryCount(), S);
              if (StateRemainder)
                StateRemainder(S);
            },
            Options);
      });
    else
      rebalance(Callee.P, Callee.P.entryCount());
    if (Known && !HasContexts)
      adoptCounts(Callee.P, *Known);
    publish(Callee);
    // Other callers in this pass will read its tags, which stay as they are.
    if (WasRemembered)
      remember(Callee);
  }
}

/// \p Calls of it are no longer made at all, nor is its share of what it calls.
void ProfileTracker::dropCalls(Tracked &Callee, uint64_t Calls,
                               unsigned Depth) {
  if (Callee.Mode != Tracked::Followed || !Callee.function() ||
      Callee.IsPending)
    return;
  SmallVector<std::pair<Tracked *, uint64_t>> Below;
  for (Instruction &I : instructions(*Callee.function()))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && Depth && Call->getCalledFunction())
      if (Tracked *Next = find(*Call->getCalledFunction());
          Next && Next != &Callee)
        if (uint64_t Lost =
                Callee.P.count(I)
                    .share(Count::estimated(Calls), Callee.P.entryCount())
                    .valueOr(0))
          Below.emplace_back(Next, Lost);
  takeCalls(Callee, Count::estimated(Calls));
  for (auto [Next, Lost] : Below)
    dropCalls(*Next, Lost, Depth - 1);
}

void ProfileTracker::noteDisturbedCallees(Tracked &T, const Change &C) {
  for (Function *Callee : SmallSetVector<Function *, 4>(
           from_range, findDisturbedCallees(C, T.P))) {
    Disturbed.emplace_back(Callee);
    // Other passes may have moved the calls to another function.
    if (Tracked *Target = find(*Callee);
        Target && Target != &T && Pass.has(KeepsCalls) && Watched.size() == 1)
      if (uint64_t Lost = lostCalls(C, T.P, *Callee))
        dropCalls(*Target, Lost, CalleeTuning::MaxDepth);
  }
}

/// Its calls have changed, and with them those of all that it calls.
void ProfileTracker::demote(Function &F) {
  if (F.isDeclaration())
    return;
  Tracked &T = track(F);
  if (T.Mode == Tracked::Unprofiled || std::exchange(T.IsDemoted, true))
    return;
  T.MayHaveRun = true;
  if (T.Mode == Tracked::Followed)
    demoteAll(T.P);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->getCalledFunction())
      Disturbed.emplace_back(Call->getCalledFunction());
  publish(T);
}

/// A local function that ran and is gone took its calls along, as when a
/// constructor is evaluated at compile time. So did a borrowed body, whose
/// calls a library now makes.
void ProfileTracker::noteDeletions() {
  for (Tracked *T : Watched)
    if (!T->function() && T->Mode == Tracked::Followed && !Pass.has(Inlines) &&
        (T->IsBorrowed || (T->IsLocal && T->Before.Calls.isExact())))
      for (const Site &S : T->Before.Sites)
        if (auto *Callee = cast_or_null<Function>(S.Callee);
            Callee && !S.Runs.isExactZero() &&
            (T->IsBorrowed || !Callee->getParent()->getFunction(T->Name)))
          Disturbed.emplace_back(Callee);
}

/// Unknown unless every call of \p F is in sight and has a count.
Count ProfileTracker::sumOfCalls(Function &F) {
  Count Calls = F.hasLocalLinkage() ? Count::zero() : Count::unknown();
  for (Use &U : F.uses()) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    Tracked *Caller = Call ? find(*Call->getFunction()) : nullptr;
    if (!Caller || !Call->isCallee(&U) || Caller->Mode == Tracked::Unprofiled)
      return Count::unknown();
    if (Caller->Mode == Tracked::Followed)
      Calls = add(Calls, Caller->P.count(*Call));
  }
  return Calls;
}

/// A function that gets a new signature is replaced by one that brings its name
/// and counts along. Its calls are rebuilt, even in functions that the pass was
/// not given, and so lose what was stored on them.
void ProfileTracker::followReplacement(const Tracked &Gone) {
  Function *F = M->getFunction(Gone.Name);
  if (!F || F->isDeclaration() || find(*F))
    return;
  track(*F);
  for (User *U : F->users())
    if (auto *Call = dyn_cast<InvokeInst>(U))
      if (Tracked &Caller = track(*Call->getFunction());
          Caller.Mode != Tracked::Unprofiled)
        publish(Caller);
}

void ProfileTracker::adoptCoroutineParts(const Change &Split) {
  for (StringRef Suffix : {".resume", ".destroy", ".cleanup"})
    if (Function *Part = M->getFunction((Split.F.getName() + Suffix).str());
        Part && !Part->isDeclaration() && !find(*Part))
      publish(adopt(followNewFunction(
          *Part, Pass.Name,
          [&](FlowConstraints &S) { stateCoroutinePart(*Part, Split, S); },
          Options)));
}

void ProfileTracker::adoptNewFunctions(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration() || find(F))
      continue;
    if (Count Calls = sumOfCalls(F); Calls.valueOr(0))
      publish(adopt(estimateFromWeights(F, Calls.demoted(), WithoutZ3)));
    Disturbed.emplace_back(&F);
  }
}

void ProfileTracker::countDirectCalls(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration() || track(F).Mode != Tracked::Followed)
      continue;
    Tracked &T = track(F);
    T.DirectCalls = T.RecursiveCalls = 0;
    for (Use &U : F.uses())
      if (auto *Call = dyn_cast<CallBase>(U.getUser());
          Call && Call->isCallee(&U))
        if (Tracked &Caller = track(*Call->getFunction());
            Caller.Mode == Tracked::Followed)
          (&Caller == &T ? T.RecursiveCalls : T.DirectCalls) +=
              double(Caller.P.count(*Call->getParent()).value());
  }
}

void ProfileTracker::beforeCGSCCPipeline(Module &M) {
  // Its passes rewrite calls, and what is known of them, in functions that they
  // have not been given yet.
  for (const std::unique_ptr<Tracked> &T : All)
    T->IsRemembered = false;
  countDirectCalls(M);
  for (Function &F : M)
    if (Tracked *T = find(F);
        T && T->function() && T->Mode == Tracked::Followed)
      T->OtherCalls = std::max(double(T->P.entryCount().value()) -
                                   T->DirectCalls - T->RecursiveCalls,
                               0.0);
}

void ProfileTracker::settleFolds(Module &M) {
  // Contexts say more about each copy than its siblings do.
  SmallVector<Tracked *> Copies;
  for (Function &F : M)
    if (Tracked *T = find(F);
        T && T->function() && T->Mode == Tracked::Followed)
      if (Evidence *Known = Evidence::of(F, FAM);
          !Known || !Known->hasContexts())
        Copies.push_back(T);
  for (Tracked *T : Copies)
    Folds.count(T->P, T->Branches);
  for (Tracked *T : Copies) {
    auto Corrections = Folds.corrections(T->P, T->Branches);
    if (Corrections.empty())
      continue;
    refit(
        T->P, "inlining",
        [&](FlowConstraints &S) {
          S.setSource({"folded copies"});
          for (const auto &[Block, Due] : Corrections)
            stateMeasured(S, Block, Due);
        },
        Options);
    publish(*T);
  }
  Folds.clear();
}

void ProfileTracker::afterCGSCCPipeline(Module &M) {
  settleFolds(M);
  for (unsigned Sweep = 0; Sweep != CalleeTuning::MaxSweeps; ++Sweep) {
    countDirectCalls(M);
    for (Function &F : M) {
      Tracked *T = find(F);
      if (!T || !T->function() || T->Mode != Tracked::Followed ||
          !T->OtherCalls || !T->WasInlined || T->P.entryCount().isExact())
        continue;
      auto Claimed = double(T->P.entryCount().value());
      double Arriving = *T->OtherCalls + T->DirectCalls,
             Own = Claimed - T->RecursiveCalls;
      double Calls =
          Own > 0 ? Arriving * Claimed / Own : Arriving + T->RecursiveCalls;
      if (Calls + 1 >= Claimed * (T->IsLocal ? CalleeTuning::LeftIfLocal
                                             : CalleeTuning::LeftOtherwise))
        continue;
      keepRemainder(T->P, Count::estimated(uint64_t(Claimed - Calls)));
      rebalance(T->P, T->P.entryCount());
      publish(*T);
    }
  }
}

} // namespace flowkeep
