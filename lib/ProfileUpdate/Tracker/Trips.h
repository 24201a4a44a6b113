/// \file
/// An edge profile gives only a loop's mean trip count. This guesses the rest.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_TRIPS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_TRIPS_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace flowkeep {

struct Draw {
  uint64_t Trips; ///< At least one.
  double Chance;
};

/// Likely trip counts of a loop that made \p Trips in \p Entries, which is not
/// zero.
llvm::SmallVector<Draw> likelyTrips(uint64_t Trips, uint64_t Entries);

/// The edge by which the latch of \p L stays in it, if that is an exit test.
std::optional<Edge> stayEdgeOf(const llvm::Loop &L);

} // namespace flowkeep

#endif
