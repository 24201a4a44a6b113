#include "ProfileUpdate/Tracker/Models/Trips.h"
#include "llvm/Analysis/LoopInfo.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

SmallVector<TripBin> likelyTrips(const Change &C, const OldBranch &Was,
                                 unsigned Exit) {
  constexpr unsigned NumBins = 48;
  uint64_t Trips = Was.total().valueOr(0), Entries = Was.Ways[Exit].valueOr(0);
  if (!Entries)
    return {};
  if (C.Known)
    if (SmallVector<TripBin> Counted = C.Known->trips(originOf(Was, Exit));
        !Counted.empty())
      return Counted;
  double Mean = std::clamp(double(Trips) / double(Entries), 1.0, 1e15);
  double Whole = std::floor(Mean), Fraction = Mean - Whole;
  // A whole mean is seldom chance: such a loop nearly always runs just that
  // often. Of the others some stay next to their mean, and the rest are given
  // no more than their mean: a geometric distribution.
  bool IsWhole = std::min(Fraction, 1 - Fraction) <= 0.01;
  double Steady = IsWhole ? 0.995 : 0.3;
  SmallVector<TripBin> Bins{{uint64_t(Whole), Steady * (1 - Fraction)},
                            {uint64_t(Whole) + 1, Steady * Fraction}};
  for (unsigned Index = 0; Index != NumBins; ++Index) {
    double More =
        Mean > 1 ? std::log((Index + 0.5) / NumBins) / std::log1p(-1 / Mean)
                 : 0;
    Bins.push_back({1 + uint64_t(More), (1 - Steady) / NumBins});
  }
  return Bins;
}

std::optional<Edge> stayEdgeOf(const Loop &L) {
  BasicBlock *Latch = L.getLoopLatch();
  if (!Latch || !L.isLoopExiting(Latch) || succ_size(Latch) != 2 ||
      !isa<BranchInst>(Latch->getTerminator()))
    return std::nullopt;
  return Edge{Latch, Latch->getTerminator()->getSuccessor(0) == L.getHeader()
                         ? 0U
                         : 1U};
}

} // namespace flowkeep
