/// \file
/// An edge profile gives only a loop's mean trip count. Unless the trips
/// were counted too, this guesses the rest.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_TRIPS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_TRIPS_H

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Models/Origins.h"

namespace flowkeep {

/// The trip counts of the loop that \p Was left by its way \p Exit. Empty if it
/// never did.
llvm::SmallVector<TripBin> likelyTrips(const Change &C, const OldBranch &Was,
                                       unsigned Exit);

/// The same, but empty unless they were counted.
llvm::SmallVector<TripBin> countedTrips(const Change &C, const OldBranch &Was,
                                        unsigned Exit);

/// The edge by which the latch of \p L stays in it, if that is an exiting
/// branch.
std::optional<Edge> stayEdgeOf(const llvm::Loop &L);

inline StayEdge numbered(Edge Stay) {
  return {Stay.From->getNumber(), Stay.Index};
}

/// Copies of a branch, each of which leads to the next by its successor `Stay`.
struct Row {
  unsigned Stay;
  /// The last is in a loop that the others are not in.
  bool EndsInLoop;
};
/// Sorts \p Copies.
std::optional<Row> findRow(const Change &C,
                           llvm::SmallVectorImpl<llvm::BasicBlock *> &Copies);

/// A loop whose last trip has been peeled. A new guard skips it if that was its
/// only trip, just as if the first trip had been peeled.
struct PeeledLast {
  /// The edges that lead into the loop, and round it.
  Edge Enter;
  Edge Stay;
};
std::optional<PeeledLast> findPeeledLast(const Change &C, const Site &Latch);

} // namespace flowkeep

#endif
