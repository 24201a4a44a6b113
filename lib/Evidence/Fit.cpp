#include "Evidence/Fit.h"
#include "Profile/Sites.h"

using namespace llvm;

namespace flowkeep {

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

void confirmOrigins(const FunctionProfile &P, Evidence &Known) {
  for (BasicBlock &BB : P.function())
    for (Instruction &I : BB) {
      Origins All = originsOf(I);
      auto IsConfirmed = [&](auto Pair) {
        auto [Index, From] = Pair;
        if (!From.IsExact)
          return true;
        if (isa<CallBase>(I))
          return P.count(I).isExact() && P.count(I) == Known.exactCalls(From);
        Count Taken = P.count(Edge{&BB, unsigned(Index)});
        return Taken.isExact() && Known.isExact(From) &&
               Known.count(From) == double(Taken.value());
      };
      if (!all_of(enumerate(All), IsConfirmed))
        demoteOrigins(I);
    }
}

void adoptCounts(FunctionProfile &P, Evidence &Known) {
  for (BasicBlock &BB : P.function()) {
    if (succ_size(&BB) < 2 || isa<CallBase>(BB.back()))
      continue;
    Origins Ways = originsOf(BB.back());
    for (auto [Way, Taken] : zip(Ways, P.at(BB).Edges))
      Way.rescale(Known.count(Way).value_or(0), Taken);
    setOrigins(BB.back(), Ways);
  }
}

} // namespace flowkeep
