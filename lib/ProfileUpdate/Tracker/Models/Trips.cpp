#include "ProfileUpdate/Tracker/Models/Trips.h"

using namespace llvm;

namespace flowkeep {

SmallVector<TripBin> countedTrips(const Change &C, const OldBranch &Was,
                                  unsigned Exit) {
  return C.Known ? C.Known->trips(originOf(Was, Exit)) : SmallVector<TripBin>();
}

SmallVector<TripBin> likelyTrips(const Change &C, const OldBranch &Was,
                                 unsigned Exit) {
  uint64_t Trips = Was.total().valueOr(0),
           Entries = Was.Counts[Exit].valueOr(0);
  if (!Entries)
    return {};
  if (SmallVector<TripBin> Counted = countedTrips(C, Was, Exit);
      !Counted.empty())
    return Counted;
  return tripsAround(std::clamp(double(Trips) / double(Entries), 1.0, 1e15));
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
