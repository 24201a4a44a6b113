#include "ProfileUpdate/Tracker/Follow.h"
#include "Profile/Import.h"
#include "Profile/Leaks.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

bool FlowConstraints::decides(const BasicBlock &BB, Count Total) {
  const BlockCounts &Counts = P.at(BB);
  return Counts.isSealed() && Counts.Executions.isExact() &&
         Counts.Executions == asFact(Total);
}

bool FlowConstraints::state(const BasicBlock &BB, ArrayRef<Count> Ways) {
  bool IsNew = false;
  for (auto [Slot, Way] : zip(P.at(BB).Edges, Ways)) {
    if (Slot.isExact())
      continue;
    if (Way.isExact() || Way.floor() > Slot.floor()) {
      Slot = Way;
      IsNew = true;
    }
  }
  return IsNew;
}

namespace {

class Follower {
public:
  Follower(const Change &C, const Imported &Inlined,
           FunctionAnalysisManager &FAM)
      : FAM(FAM), C(C), Inlined(Inlined), Invalidated(C), Inherited(C),
        Loops(modelLoops(C, FAM)) {
    Inherited.guessProbabilities();
    guessCombinedProbabilities(C);
    modelPeeling(C, FAM);
    modelUnswitching(C, Invalidated, FAM);
  }

  /// For when what the branches seem to keep is contradictory. The anchors
  /// alone then give estimates.
  std::optional<FunctionProfile> runOnAnchors() {
    Invalidated.Possible.set();
    Invalidated.Likely.set();
    Invalidated.OnlyLosing.reset();
    std::optional<FunctionProfile> P = run();
    if (P)
      demoteAll(*P);
    return P;
  }

  std::optional<FunctionProfile> run() {
    FlowConstraints Labels = blank();
    if (!derive(Labels, Invalidated.Possible))
      return std::nullopt;
    if (!isAllExact(Labels.P) && !estimate(Labels.P))
      return std::nullopt;
    Inherited.countSelects(Labels.P);
    return std::move(Labels.P);
  }

private:
  /// Nothing is known yet but where flow may leak, and cannot go.
  FlowConstraints blank() const {
    FlowConstraints D{FunctionProfile(C.F), false};
    for (BasicBlock &BB : C.F) {
      BlockCounts &Counts = D.P.at(BB);
      if (isa<UnreachableInst>(BB.getTerminator()))
        Counts.Leaked = Count::unknown();
      if (std::optional<unsigned> Only =
              constantSuccessor(*BB.getTerminator())) {
        fill(Counts.Edges, Count::zero());
        Counts.Edges[*Only] = Count::unknown();
      }
    }
    auto Open = [&](BasicBlock &BB, bool Leaks, bool Gains) {
      if (Leaks)
        D.P.at(BB).Leaked = Count::unknown();
      if (Gains)
        D.P.at(BB).Gained = Count::unknown();
    };
    // A call that is gone may have left its leak to a new or a merged one.
    bool LostLeak = false, LostGain = false;
    for (const Site &S : C.Old.Sites) {
      if (!S.Leaks && !S.Gains)
        continue;
      for (Instruction *Copy : C.copiesOf(S))
        Open(*Copy->getParent(), S.Leaks, S.Gains);
      LostLeak |= C.copiesOf(S).empty() || !C.isAnchor(S);
      LostGain |= C.copiesOf(S).empty() && S.Gains;
    }
    if (LostLeak && !C.Pass.Inlines) {
      auto Heirs = C.Untagged;
      for (const Site &S : C.Old.Sites)
        if (C.mayHaveAbsorbed(S))
          append_range(Heirs, C.copiesOf(S));
      for (Instruction *I :
           make_filter_range(Heirs, [](Instruction *I) { return mayLeak(*I); }))
        Open(*I->getParent(), true, LostGain);
    }
    for (BasicBlock *BB : Inlined.Leaking)
      Open(*BB, true, false);
    for (BasicBlock *BB : Inlined.Gaining)
      Open(*BB, true, true);
    return D;
  }

  /// \p Labels without the leaks that are merely possible. An estimate that let
  /// some flow out through each of those would lose more with every pass.
  FunctionProfile withLikelyLeaks(const FunctionProfile &Labels) const {
    FunctionProfile P = copyOf(Labels);
    SmallPtrSet<BasicBlock *, 8> Likely;
    for (const Site &S : C.Old.Sites) {
      if (!S.IsLikely)
        continue;
      if (C.copiesOf(S).empty() || !C.isAnchor(S))
        for (Instruction *I : C.Untagged)
          Likely.insert(I->getParent());
      for (Instruction *Copy : C.copiesOf(S))
        Likely.insert(Copy->getParent());
    }
    for (BasicBlock &BB : C.F)
      if (!Likely.contains(&BB) && !isa<UnreachableInst>(BB.getTerminator()))
        for (Count *Slot : {&P.at(BB).Leaked, &P.at(BB).Gained})
          if (!Slot->isKnown())
            *Slot = Count::zero();
    return P;
  }

  /// The block at whose start \p I is as good as run, or null if a leak is
  /// between.
  static BasicBlock *countedWith(Instruction &I, FlowConstraints &D) {
    BasicBlock *BB = I.getParent();
    if (!D.P.at(*BB).isSealed() &&
        any_of(make_range(BB->begin(), I.getIterator()), mayLeak))
      return nullptr;
    return BB;
  }

  /// Unrolled copies lie in a row, and then make one term of their equation.
  static BasicBlock *firstInRow(BasicBlock *BB, FlowConstraints &D) {
    for (BasicBlock *Start = BB, *Pred = nullptr;
         (Pred = BB->getSinglePredecessor()) && Pred != Start &&
         Pred->getSingleSuccessor() && D.P.at(*Pred).isSealed();)
      BB = Pred;
    return BB;
  }

  using Sum = std::pair<SmallMapVector<BasicBlock *, int64_t, 4>, uint64_t>;

  /// Returns false if two anchors in one block disagree.
  bool stateAnchors(FlowConstraints &D, std::vector<Sum> &Sums) const {
    for (const Site &S : C.Old.Sites) {
      Count Runs = D.asFact(S.Runs);
      if (!Runs.isExact() || !C.isAnchor(S))
        continue;
      ArrayRef<Instruction *> Copies = C.copiesOf(S);
      if (any_of(Copies, [&](Instruction *I) { return !countedWith(*I, D); }))
        continue;
      if (Copies.size() == 1) {
        Count &Slot = D.P.at(*Copies.front()->getParent()).Executions;
        if (!Slot.isExact())
          Slot = Runs;
        if (Slot != Runs && !D.TrustsEstimates)
          return false;
        continue;
      }
      Sum &Total = Sums.emplace_back();
      Total.second = Runs.value();
      for (Instruction *I : Copies)
        ++Total.first[firstInRow(I->getParent(), D)];
    }
    return true;
  }

  bool stateBranch(FlowConstraints &D, BasicBlock &BB,
                   bool OnlyZeros = false) const {
    SmallVector<Count, 2> Ways = C.intactBranch(BB).counts();
    for (Count &Way : Ways)
      Way = OnlyZeros && !Way.isExactZero() ? Count::unknown() : D.asFact(Way);
    return D.state(BB, Ways);
  }

  /// The copies of a `fork` or `setjmp` share its gain evenly.
  void stateGains(FlowConstraints &D) const {
    for (const Site &S : C.Old.Sites) {
      ArrayRef<Instruction *> Copies = C.copiesOf(S);
      if (!S.Gained || Copies.empty())
        continue;
      for (auto [Copy, Share] :
           zip(Copies, apportion(Count::estimated(S.Gained),
                                 SmallVector<Count>(Copies.size(),
                                                    Count::estimated(1)))))
        if (BlockCounts &Counts = D.P.at(*Copy->getParent());
            !Counts.Gained.isExact())
          Counts.Gained = Count::exact(Share.value());
    }
  }

  /// Flow that was threaded around a branch is missing only from the successors
  /// that it now goes to directly.
  void stateThreaded(FlowConstraints &D) const {
    for (BasicBlock &BB : C.F)
      if (auto Found = Invalidated.Threaded.find(BB.getNumber());
          Found != Invalidated.Threaded.end() &&
          Invalidated.OnlyLosing[BB.getNumber()]) {
        SmallVector<Count, 2> Ways = C.intactBranch(BB).counts();
        for (auto [Index, Way] : enumerate(Ways))
          Way = is_contained(Found->second, Index) ? Count::unknown()
                                                   : D.asFact(Way);
        D.state(BB, Ways);
      }
  }

  /// A branch in doubt that proves to run as often as before has lost no flow.
  bool restoreBranches(FlowConstraints &D,
                       const BitVector &IsInvalidated) const {
    bool Found = false;
    for (BasicBlock &BB : C.F)
      if (const OldBranch *Was = C.intactBranch(BB).Was;
          Was && IsInvalidated[BB.getNumber()] && D.decides(BB, Was->total()))
        Found |= stateBranch(D, BB);
    return Found;
  }

  /// Proves what can be proved. Returns false on a contradiction.
  bool derive(FlowConstraints &D, const BitVector &IsInvalidated) const {
    constexpr unsigned MaxRounds = 4;
    std::vector<Sum> Sums;
    if (Count &Calls = D.P.at(C.F.getEntryBlock()).Executions; !Calls.isExact())
      Calls = D.asFact(callsAfter(C));
    if (!stateAnchors(D, Sums))
      return false;
    for (BasicBlock &BB : C.F)
      if (C.intactBranch(BB).Was && (!IsInvalidated[BB.getNumber()] ||
                                     Invalidated.OnlyLosing[BB.getNumber()]))
        stateBranch(D, BB, /*OnlyZeros=*/IsInvalidated[BB.getNumber()]);
    if (D.TrustsEstimates && &IsInvalidated == &Invalidated.Likely) {
      stateThreaded(D);
      stateGains(D);
      stateCallTargets(C, D);
    }
    for (const auto &[BB, Ways] : Inlined.Edges)
      D.state(*BB, Ways);

    for (unsigned Round = 1;; ++Round) {
      ProfileNetwork Network(D.P);
      for (const auto &[Blocks, Total] : Sums) {
        Equation Eq{{}, Total};
        for (auto [BB, Times] : Blocks)
          Eq.Terms.push_back({Network.arcOf(*BB), Times});
        Network.require(std::move(Eq));
      }
      for (auto [Stay, Trips] : Loops)
        if (Trips > 1 && isLeakFreeLoop(Stay, D))
          Network.require({{{Network.arcOf(Stay), 1},
                            {Network.arcOf({Stay.From, 1 - Stay.Index}),
                             1 - int64_t(Trips)}},
                           0});
      if (!Network.propagate())
        return false;
      if (Round == MaxRounds)
        return true;
      bool Found = restoreBranches(D, IsInvalidated);
      Found |= Inherited.inherit(D);
      Found |= replayCaseValues(C, D);
      if (!Found)
        return true;
    }
  }

  /// Whether no flow leaks in the loop that \p Stay closes.
  static bool isLeakFreeLoop(Edge Stay, FlowConstraints &D) {
    SmallPtrSet<BasicBlock *, 8> Seen{Stay.target()};
    SmallVector<BasicBlock *, 8> Work{Stay.From};
    while (!Work.empty())
      if (BasicBlock *BB = Work.pop_back_val(); Seen.insert(BB).second)
        append_range(Work, predecessors(BB));
    return all_of(Seen, [&](BasicBlock *BB) { return D.P.at(*BB).isSealed(); });
  }

  std::optional<FunctionProfile> complete(const FunctionProfile &Facts) const {
    FunctionProfile Guess = copyOf(Facts);
    if (!ProfileNetwork(Guess).solve(WithoutZ3))
      return std::nullopt;
    auto Corrections = correctLoopTotals(C, Invalidated.Likely, Guess, FAM);
    if (Corrections.empty())
      return Guess;
    FunctionProfile Better = copyOf(Facts);
    for (auto [BB, Runs] : Corrections)
      Better.at(*BB).Executions = Count::exact(Runs);
    return std::move(ProfileNetwork(Better).solve(WithoutZ3) ? Better : Guess);
  }

  /// In a large function some estimate is always a little wrong, and that is no
  /// reason to drop the others.
  static std::optional<FunctionProfile> approximate(FunctionProfile &Labels,
                                                    FunctionProfile &Facts) {
    if (!ProfileNetwork(Facts).approximate())
      return std::nullopt;
    FunctionProfile Guess = copyOf(Labels);
    takeValues(Guess, Facts);
    return ProfileNetwork(Guess).solve(WithoutZ3)
               ? std::optional(std::move(Guess))
               : std::nullopt;
  }

  /// Fills in \p P with the old counts where they still fit, and else with
  /// fewer of them, down to the probabilities alone.
  bool estimate(FunctionProfile &P) const {
    std::optional<FunctionProfile> Guess;
    for (const BitVector *IsInvalidated :
         {&Invalidated.Likely, &Invalidated.Possible}) {
      FlowConstraints Values{withLikelyLeaks(P), true};
      if (derive(Values, *IsInvalidated))
        Guess = complete(Values.P);
      if (!Guess)
        Guess = approximate(P, Values.P);
      if (Guess || Invalidated.Likely == Invalidated.Possible)
        break;
    }
    if (!Guess)
      Guess = complete(withLikelyLeaks(P));
    if (!Guess)
      Guess = complete(P);
    if (!Guess)
      return false;
    takeValues(P, *Guess);
    return true;
  }

  FunctionAnalysisManager &FAM;
  const Change &C;
  const Imported &Inlined;
  InvalidatedBranches Invalidated;
  Conditions Inherited;
  std::vector<CountedLoop> Loops;
};

} // namespace

/// A suspend point is counted as taking two of its edges. That holds only while
/// it is a switch.
static bool rewritesSuspend(const Change &C) {
  return C.F.isPresplitCoroutine() && any_of(C.F, [&](BasicBlock &BB) {
           return !C.intactBranch(BB).Was && !isa<SwitchInst>(BB.back()) &&
                  any_of(BB, [](Instruction &I) {
                    return match(&I, m_Intrinsic<Intrinsic::coro_suspend>());
                  });
         });
}

bool follow(const Change &C, const Imported &Inlined, FunctionProfile &P,
            FunctionAnalysisManager &FAM) {
  if (C.keepsShape() && callsAfter(C) == P.entryCount()) {
    for (BasicBlock &BB : C.F)
      if (const Change::Intact &T = C.intactBranch(BB); T.Was)
        P.at(BB).Edges = T.counts();
    Conditions(C).countSelects(P);
    return true;
  }
  Follower Attempt(C, Inlined, FAM);
  std::optional<FunctionProfile> Followed = Attempt.run();
  bool IsConsistent = Followed.has_value();
  if (!IsConsistent)
    Followed = Attempt.runOnAnchors();
  P = Followed ? std::move(*Followed)
               : estimateFromWeights(C.F, callsAfter(C).demoted(), WithoutZ3);
  if (rewritesSuspend(C))
    demoteAll(P);
  return IsConsistent;
}

} // namespace flowkeep
