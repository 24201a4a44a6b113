/// \file
/// What the bins of a loop's exits say about its single trips.

#include "Evidence/Evidence.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

/// With \p OrSibling, \p Edge may also be another successor of an exiting
/// branch.
std::optional<Evidence::Exit> Evidence::exitAt(const FunctionContexts &Own,
                                               unsigned Edge, bool OrSibling) {
  std::optional<Exit> Found;
  size_t FirstBin = Own.firstBin();
  for (const LoopPlan &L : Own.Plan.Loops) {
    for (auto [Position, Leaving] : enumerate(L.Exits)) {
      if (Leaving == Edge)
        return Exit{&L, unsigned(Position), FirstBin};
      if (OrSibling && Own.sourceOf(Leaving) == Own.sourceOf(Edge))
        Found = {&L, unsigned(Position), FirstBin};
    }
    FirstBin += TripBins * L.Exits.size();
  }
  return Found;
}

bool Evidence::isExit(const Origin &Edge) {
  const FunctionContexts *Own = Edge.In ? find(Edge.In.function()) : nullptr;
  return Own && exitAt(*Own, Edge.Index, /*OrSibling=*/false);
}

/// How often an exit, or the way past it, was taken in the first \p Trips.
double Evidence::inFirstTrips(const FunctionContexts &Own, const Tally &Counts,
                              unsigned Edge, unsigned Trips) {
  std::optional<Exit> At =
      Trips ? exitAt(Own, Edge, /*OrSibling=*/true) : std::nullopt;
  if (!At)
    return 0;
  // A large number of trips is taken to be the least that has its residue.
  auto Left = [&](unsigned Position, unsigned Trip) {
    return Trip < TripBins
               ? Counts[At->FirstBin + (size_t(TripBins) * Position) + Trip]
               : 0;
  };
  Trips = std::min(Trips, TripBins);
  double Total = 0;
  if (At->Loop->Exits[At->Position] == Edge) {
    for (unsigned Trip : seq(Trips))
      Total += Left(At->Position, Trip);
    return Total;
  }

  // Of the trips that have not left by here, it takes its usual share.
  double Inside = 0, AllPassing = Counts[Own.blockAt(At->Loop->Header)];
  for (unsigned Entry : At->Loop->Entries)
    Inside += Counts[Entry];
  for (unsigned Leaving :
       ArrayRef(At->Loop->Exits).take_front(At->Position + 1))
    AllPassing -= Counts[Leaving];
  for (unsigned Trip : seq(Trips))
    for (unsigned Position : seq<unsigned>(At->Loop->Exits.size())) {
      Inside -= Left(Position, Trip);
      Total += Position == At->Position ? std::max(Inside, 0.0) : 0;
    }
  return AllPassing > 0 ? Counts[Edge] * std::min(Total / AllPassing, 1.0) : 0;
}

SmallVector<TripBin> Evidence::trips(const Origin &Leaving) {
  if (!isExit(Leaving))
    return {};
  const FunctionContexts &Own = *find(Leaving.In.function());
  const Tally &Counts = remainder(Leaving.In).Counts;
  std::optional<Exit> At = exitAt(Own, Leaving.Index, /*OrSibling=*/false);
  if (Counts.empty() || !At)
    return {};

  // The header's count says how much longer than the least the long runs are.
  double Longer = Counts[Own.blockAt(At->Loop->Header)], NumLong = 0;
  for (size_t Index : seq(TripBins * At->Loop->Exits.size())) {
    Longer -= Counts[At->FirstBin + Index] * double(1 + (Index % TripBins));
    NumLong +=
        Index % TripBins >= SmallTrips ? Counts[At->FirstBin + Index] : 0;
  }
  double Rounds =
      NumLong > 0 ? std::clamp(Longer / NumLong / SmallTrips, 0.0, 1e15) : 0;
  double Fraction = Rounds - std::floor(Rounds), Total = 0;

  SmallVector<TripBin> Bins;
  auto Add = [&](uint64_t BackEdges, double Times) {
    if (Times > 0 && BackEdges >= Leaving.FirstTrip) {
      Bins.push_back({1 + BackEdges - Leaving.FirstTrip, Times});
      Total += Times;
    }
  };
  for (unsigned Bin : seq(TripBins)) {
    double Times =
        Counts[At->FirstBin + (size_t(TripBins) * At->Position) + Bin];
    if (Bin < SmallTrips) {
      Add(Bin, Times);
      continue;
    }
    Add(Bin + (SmallTrips * uint64_t(Rounds)), Times * (1 - Fraction));
    Add(Bin + (SmallTrips * uint64_t(Rounds + 1)), Times * Fraction);
  }
  for (TripBin &Each : Bins)
    Each.Chance /= Total;
  return Bins;
}

} // namespace flowkeep
