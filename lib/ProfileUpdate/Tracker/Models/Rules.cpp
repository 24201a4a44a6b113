#include "ProfileUpdate/Tracker/Models/Rules.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

void allowLeak(FlowConstraints &S, BlockId Block, bool Gains, bool IsLikely) {
  ArcId Arc = Gains ? S.allowGain(Block) : S.allowLeak(Block);
  if (!IsLikely)
    S.equal(Arc, Count::estimated(0), FlowConstraints::Fixed);
}

void stateAnchor(FlowConstraints &S, ArrayRef<BlockId> Blocks, Count Runs) {
  SmallVector<BlockId, 8> Sorted(Blocks);
  sort(Sorted);
  SmallVector<Term, 4> Sum;
  for (BlockId Block : Sorted)
    if (!Sum.empty() && Sum.back().Variable == S.block(Block))
      ++Sum.back().Factor;
    else
      Sum.push_back({S.block(Block), 1});
  S.equal(Sum, Runs, TargetWeights::Anchor);
}

void stateIntactBranch(FlowConstraints &S, const IntactBranch &Branch) {
  double Weight =
      Branch.IsShare ? TargetWeights::CopiedBranch : TargetWeights::WholeBranch;
  for (auto [Index, Taken] : enumerate(Branch.Counts)) {
    ArcId Arc = S.edge(Branch.Block, Index);
    bool IsSpared = Branch.OnlyLoses && !Branch.ThreadedTo.empty() &&
                    !is_contained(Branch.ThreadedTo, Index);
    if (Branch.Diversion == IntactBranch::None ||
        (Branch.OnlyLoses && Taken.isExactZero()))
      S.equal(Arc, Taken, Weight);
    else if (Branch.Diversion == IntactBranch::Possible || IsSpared ||
             (Branch.OnlyLoses && Taken.valueOr(1) == 0))
      S.equal(Arc, Taken.demoted(), Weight * TargetWeights::InDoubt);
  }
}

Quality decidesAsOften(const FlowConstraints &S, BlockId Block, Count Total) {
  Count Runs = S.decisions(Block);
  return Runs.valueOr(0) == Total.valueOr(0)
             ? std::min(Runs.quality(), Total.quality())
             : Quality::Unknown;
}

bool inheritCounts(FlowConstraints &S, BlockId Block, Count Total,
                   ArrayRef<Count> Counts) {
  Quality Sure = decidesAsOften(S, Block, Total);
  if (Sure == Quality::Unknown)
    return false;
  for (auto [Index, Taken] : enumerate(Counts))
    S.equal(S.edge(Block, Index),
            Sure == Quality::Exact ? Taken : Taken.demoted());
  return true;
}

void inheritFloor(FlowConstraints &S, BlockId Block, SelectCounts First,
                  bool IsOr) {
  if (decidesAsOften(S, Block,
                     First.True.plus(First.False).value_or(Count::unknown())) ==
      Quality::Exact)
    S.atLeast(S.edge(Block, !IsOr), (IsOr ? First.True : First.False).floor());
}

void stateValues(FlowConstraints &S, ArcId Edge, ArrayRef<Count> Cases,
                 Count Rest, Quality Sure) {
  Count Listed = sum(Cases).value_or(Count::unknown());
  Count All = Listed.plus(Rest).value_or(Count::unknown());
  if (Sure != Quality::Exact)
    S.equal(Edge, All.demoted());
  else if (All.isExact())
    S.equal(Edge, All);
  else
    S.atLeast(Edge, std::max(All.floor(), Listed.floor()));
}

void stateInlinedBranch(FlowConstraints &S, BlockId Block,
                        ArrayRef<Count> Counts, Quality IsAll) {
  for (auto [Index, Taken] : enumerate(Counts)) {
    ArcId Arc = S.edge(Block, Index);
    if (IsAll == Quality::Exact || Taken.isExactZero())
      S.equal(Arc, Taken);
    else if (IsAll == Quality::Estimated)
      S.equal(Arc, Taken.demoted());
    if (Taken.isExact() && Taken.value())
      S.atMost(Term{Arc, 1}, Taken);
  }
}

void stateMeasured(FlowConstraints &S, BlockId Block,
                   ArrayRef<Measured> Edges) {
  SmallVector<double, 2> Shares;
  for (auto [Index, Edge] : enumerate(Edges)) {
    if (!Edge.Taken)
      continue;
    Shares.push_back(*Edge.Taken);
    // A share of a rare edge must not round to nothing: it may be a loop's only
    // way out.
    double Least = *Edge.Taken > MatchTuning::ShareRounding ? 1 : 0;
    auto Taken = uint64_t(std::max(*Edge.Taken + 0.5, Least));
    S.equal(S.edge(Block, Index),
            Edge.IsExact ? Count::exact(Taken) : Count::estimated(Taken),
            Edge.IsFirm ? TargetWeights::FirmEvidence
                        : TargetWeights::LooseEvidence);
  }
  S.prior(Block, Shares);
}

void stateTripCount(FlowConstraints &S, StayEdge Latch, uint64_t Trips,
                    bool MayLeak) {
  std::array<double, 2> Shares{1, 1};
  Shares[Latch.Index] = double(Trips - 1);
  S.prior(Latch.From, Shares);
  if (Trips > 1 && !MayLeak)
    S.equal({{S.edge(Latch.From, Latch.Index), 1},
             {S.edge(Latch.From, 1 - Latch.Index), 1 - int64_t(Trips)}},
            Count::zero());
}

SmallVector<TripBin> tripsAround(double Mean) {
  double Whole = std::floor(Mean), Fraction = Mean - Whole;
  double Steady = std::min(Fraction, 1 - Fraction) <= TripTuning::WholeWithin
                      ? TripTuning::SteadyIfWhole
                      : TripTuning::SteadyOtherwise;
  SmallVector<TripBin> Bins{{uint64_t(Whole), Steady * (1 - Fraction)},
                            {uint64_t(Whole) + 1, Steady * Fraction}};
  for (unsigned Index = 0; Index != TripTuning::NumBins; ++Index) {
    double Quantile = (Index + 0.5) / TripTuning::NumBins;
    double More = Mean > 1 ? std::log(Quantile) / std::log1p(-1 / Mean) : 0;
    Bins.push_back({1 + uint64_t(More), (1 - Steady) / TripTuning::NumBins});
  }
  return Bins;
}

void suggestRow(FlowConstraints &S, ArrayRef<TripBin> Bins,
                ArrayRef<StayEdge> Row, bool EndsInLoop) {
  for (auto [Index, Stay] : enumerate(Row)) {
    bool IsLoop = EndsInLoop && Index + 1 == Row.size();
    std::array<double, 2> Shares{};
    for (auto [Trips, Chance] : Bins) {
      if (Trips <= Index)
        continue;
      uint64_t More = Trips - Index - 1;
      Shares[Stay.Index] += Chance * double(IsLoop ? More : More != 0);
      Shares[1 - Stay.Index] += Chance * (IsLoop || More == 0);
    }
    S.prior(Stay.From, Shares);
  }
}

} // namespace flowkeep
