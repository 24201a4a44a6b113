/// \file
/// An edge profile gives only a loop's mean trip count. Unless the trips
/// were counted too, this guesses the rest.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_TRIPS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_TRIPS_H

#include "ProfileUpdate/Tracker/Models/Origins.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace flowkeep {

/// The trip counts of the loop that \p Was left by its way \p Exit. Empty if it
/// never did.
llvm::SmallVector<TripBin> likelyTrips(const Change &C, const OldBranch &Was,
                                       unsigned Exit);

/// The edge by which the latch of \p L stays in it, if that is an exiting
/// branch.
std::optional<Edge> stayEdgeOf(const llvm::Loop &L);

} // namespace flowkeep

#endif
