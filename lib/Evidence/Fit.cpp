#include "Evidence/Fit.h"
#include "Profile/Arithmetic.h"
#include "Profile/Consistency.h"
#include "Profile/Network.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/CFG.h"

using namespace llvm;

namespace flowkeep {

/// A share of a rare edge must not round to nothing: it may be a loop's only
/// way out.
static Count rounded(double Value) {
  constexpr double Noise = 1e-3;
  return Count::estimated(
      uint64_t(std::clamp(Value + 0.5, Value > Noise ? 1.0 : 0.0, 1e18)));
}

static bool isGuessed(const BasicBlock &BB, const BlockCounts &Counts) {
  return Counts.Edges.size() > 1 && !isa<CallBase>(BB.getTerminator()) &&
         !all_of(Counts.Edges, std::mem_fn(&Count::isExact));
}

/// The ways that are still open divide what is left as they did before.
static void fillIn(BlockCounts &Now, const BlockCounts &Before) {
  double Given = 0, WasGiven = 0, WasOpen = 0;
  for (auto [Way, Was] : zip(Now.Edges, Before.Edges)) {
    Given += double(Way.valueOr(0));
    (Way.isKnown() ? WasGiven : WasOpen) += double(Was.value());
  }
  double Scale = WasGiven > 0 ? Given / WasGiven : 1;
  if (Now.Executions.isKnown() && WasOpen > 0)
    Scale = (double(Now.Executions.value()) - Given) / WasOpen;
  for (auto [Way, Was] : zip(Now.Edges, Before.Edges))
    if (!Way.isKnown())
      Way = rounded(Scale * double(Was.value()));
}

/// What the evidence says of each count, which need not balance.
static std::optional<FunctionProfile> guess(FunctionProfile &P,
                                            Evidence &Known) {
  FunctionProfile Guess(P.function());
  SmallVector<std::pair<Count *, double>> Loose;
  bool HasNews = false;
  for (BasicBlock &BB : P.function()) {
    BlockCounts &Counts = Guess.at(BB) = P.at(BB);
    Counts.forEach([&](Count &C) {
      bool IsKept =
          C.isExact() || (&C == &Counts.Executions && BB.isEntryBlock()) ||
          &C == &Counts.Gained || (&C == &Counts.Leaked && !succ_empty(&BB));
      C = IsKept ? Count::estimated(C.value()) : Count::unknown();
    });
    // Nothing says how often a call throws, and it seldom does.
    if (isa<InvokeInst>(BB.getTerminator()))
      Counts.Edges[1] = P.at(BB).Edges[1].demoted();
    if (!isGuessed(BB, P.at(BB)))
      continue;
    for (auto [Way, From, Was] :
         zip(Counts.Edges, originsOf(*BB.getTerminator()), P.at(BB).Edges))
      if (std::optional<double> Taken =
              Way.isKnown() ? std::nullopt : Known.count(From)) {
        HasNews |= rounded(*Taken).value() != Was.value();
        if (From.IsFirm)
          Way = rounded(*Taken);
        else
          Loose.emplace_back(&Way, *Taken);
      }
  }
  if (!HasNews)
    return std::nullopt;

  ProfileNetwork(Guess).spread();
  for (auto [Way, Taken] : Loose)
    if (!Way->isKnown())
      *Way = rounded(Taken);
  ProfileNetwork(Guess).spread();
  for (BasicBlock &BB : P.function())
    fillIn(Guess.at(BB), P.at(BB));
  return Guess;
}

static double heatOf(const FunctionProfile &P) {
  double Heat = 0;
  for (const BasicBlock &BB : P.function())
    Heat += double(P.count(BB).value());
  return Heat;
}

/// Where a loop is seldom left, a small error in the probabilities changes all
/// its counts. Makes a fact of the guess for each header that \p Solved has far
/// from it.
static bool pinLoops(FunctionProfile &Guess, const FunctionProfile &Solved) {
  constexpr double Tolerance = 0.02;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(Guess.function(), BackEdges);
  bool Found = false;
  for (const BasicBlock *Header : make_second_range(BackEdges)) {
    Count &Runs = Guess.at(*Header).Executions;
    auto Wanted = double(Runs.value());
    auto Got = double(Solved.count(*Header).value());
    // Further off, it is the way into the loop that they disagree on.
    if (std::abs(Got - Wanted) > 2 + (Tolerance * Wanted) && Got < 2 * Wanted &&
        Wanted < 2 * Got) {
      Runs = Count::exact(Runs.value());
      Found = true;
    }
  }
  return Found;
}

void fitToEvidence(FunctionProfile &P, Evidence &Known) {
  std::optional<FunctionProfile> Guess = guess(P, Known);
  if (!Guess)
    return;
  for (BasicBlock &BB : P.function())
    forEachPair(Guess->at(BB), P.at(BB), [](Count &New, Count Old) {
      New = Old.isExact()
                ? Old
                : Count::estimated(New.valueOr(Old.value()), Old.floor());
    });
  Guess->at(P.function().front()).Executions =
      Count::exact(P.entryCount().value());
  double Expected = std::max(heatOf(*Guess), heatOf(P));
  FunctionProfile Solved = copyOf(*Guess);
  if (!ProfileNetwork(Solved).solve(WithoutZ3))
    return;
  if (pinLoops(*Guess, Solved) && ProfileNetwork(*Guess).solve(WithoutZ3) &&
      findImbalances(*Guess).empty())
    Solved = std::move(*Guess);
  // Guesses that disagree can lead flow into a loop that they give no way out
  // of.
  constexpr double MaxGrowth = 2;
  if (heatOf(Solved) > MaxGrowth * Expected)
    return;
  takeValues(P, Solved);
  balanceSelects(P);
}

/// The nearest edge of the same instance that all flow to \p BB has taken.
static std::optional<unsigned> historyOf(const BasicBlock &BB, Instance In) {
  constexpr unsigned MaxSteps = 8;
  const BasicBlock *At = &BB;
  for (unsigned Step = 0; Step != MaxSteps; ++Step) {
    const BasicBlock *Pred = At->getSinglePredecessor();
    if (!Pred)
      break;
    if (!isa<CallBase>(Pred->getTerminator()))
      for (auto [From, Succ] :
           zip(originsOf(*Pred->getTerminator()), successors(Pred)))
        if (Succ == At && From.In == In)
          return From.Index;
    At = Pred;
  }
  return std::nullopt;
}

bool narrowByPaths(const BasicBlock &BB, const BlockCounts &Counts,
                   Origins &Ways, Evidence &Known) {
  const Origin *Any = find_if(Ways, [](const Origin &O) { return bool(O.In); });
  std::optional<unsigned> Above =
      Any == Ways.end() ? std::nullopt : historyOf(BB, Any->In);
  // Another copy of this branch was passed on an earlier trip, and so on
  // another path.
  if (!Above || any_of(Ways, [&](const Origin &O) {
        return O.In == Any->In && O.Index == *Above;
      }))
    return false;
  Origins Narrowed = Ways;
  double Total = 0;
  for (Origin &Way : Narrowed) {
    if (!(Way.In == Any->In))
      continue;
    // The paths are of all that took the edge, in every context and on every
    // trip.
    if (Way.In.caller() || !Way.IsFirm || Way.FirstTrip ||
        Way.EndTrip != Origin::AllTrips)
      return false;
    auto All = Known.countPaths(Way.In, [&](Evidence::Path Edges) {
      return is_contained(Edges, Way.Index);
    });
    auto Those = Known.countPaths(Way.In, [&](Evidence::Path Edges) {
      return is_contained(make_range(find(Edges, *Above), Edges.end()),
                          Way.Index);
    });
    if (!All || !Those || *All == 0)
      return false;
    Way.Share *= float(*Those / *All);
    Total += Known.count(Way).value_or(0);
  }
  // It is news only if the probabilities differ.
  constexpr double Telling = 0.05;
  bool IsNews = any_of(zip(Narrowed, Counts.Edges), [&](auto Pair) {
    return std::abs(Known.count(std::get<0>(Pair)).value_or(0) -
                    double(std::get<1>(Pair).value())) > 1 + (Telling * Total);
  });
  // Otherwise that branch is not what sets this copy apart.
  constexpr double Tolerance = 0.01;
  if (!IsNews ||
      std::abs(Total - double(Counts.Executions.value())) > Tolerance * Total)
    return false;
  Ways = std::move(Narrowed);
  return true;
}

/// Makes the origins of the branch that ends \p BB stand for its present
/// counts.
static void adoptCounts(BasicBlock &BB, const BlockCounts &Counts,
                        Evidence &Known) {
  Origins Ways = originsOf(*BB.getTerminator());
  for (auto [Way, Taken] : zip(Ways, Counts.Edges))
    Way.rescale(Known.count(Way).value_or(0), Taken);
  setOrigins(*BB.getTerminator(), Ways);
}

static bool endsInBranch(const BasicBlock &BB) {
  return succ_size(&BB) > 1 && !isa<CallBase>(BB.getTerminator());
}

void refineInlined(FunctionProfile &P, Evidence &Known) {
  // Without contexts the tracker knows more, such as what a copy has had
  // pruned.
  if (Known.hasContexts())
    fitToEvidence(P, Known);
  else
    for (BasicBlock &BB : make_filter_range(P.function(), endsInBranch))
      adoptCounts(BB, P.at(BB), Known);
}

} // namespace flowkeep
