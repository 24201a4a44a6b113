#include "Evidence/Shares.h"
#include "Evidence/Tuning.h"
#include "Profile/Sites.h"

using namespace llvm;

namespace flowkeep {

/// The nearest edge of the same inline context that all flow to \p BB has
/// taken.
static std::optional<unsigned> historyOf(const BasicBlock &BB,
                                         InlineContext In) {
  const BasicBlock *At = &BB;
  for (unsigned Step = 0; Step != PathTuning::MaxSteps; ++Step) {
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
                   Origins &BySuccessor, Evidence &Known) {
  const Origin *Any =
      find_if(BySuccessor, [](const Origin &O) { return bool(O.In); });
  std::optional<unsigned> Above =
      Any == BySuccessor.end() ? std::nullopt : historyOf(BB, Any->In);
  // Another copy of this branch was passed on an earlier trip, and so on
  // another path.
  if (!Above || any_of(BySuccessor, [&](const Origin &O) {
        return O.In == Any->In && O.Index == *Above;
      }))
    return false;
  Origins Narrowed = BySuccessor;
  double Total = 0;
  for (Origin &Successor : Narrowed) {
    if (!(Successor.In == Any->In))
      continue;
    // The paths are of all that took the edge, in every context and on every
    // trip.
    if (Successor.In.caller() || !Successor.IsFirm || Successor.FirstTrip ||
        Successor.EndTrip != Origin::AllTrips)
      return false;
    auto All = Known.countPaths(Successor.In, [&](Evidence::Path Edges) {
      return is_contained(Edges, Successor.Index);
    });
    auto Those = Known.countPaths(Successor.In, [&](Evidence::Path Edges) {
      return is_contained(make_range(find(Edges, *Above), Edges.end()),
                          Successor.Index);
    });
    if (!All || !Those || *All == 0)
      return false;
    Successor.Share *= float(*Those / *All);
    Total += Known.count(Successor).value_or(0);
  }
  bool IsNews = any_of(zip(Narrowed, Counts.Edges), [&](auto Pair) {
    return std::abs(Known.count(std::get<0>(Pair)).value_or(0) -
                    double(std::get<1>(Pair).value())) >
           1 + (PathTuning::LeastChange * Total);
  });
  if (!IsNews || std::abs(Total - double(Counts.Executions.value())) >
                     PathTuning::Tolerance * Total)
    return false;
  BySuccessor = std::move(Narrowed);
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
    Origins BySuccessor = originsOf(BB.back());
    for (auto [Successor, Taken] : zip(BySuccessor, P.at(BB).Edges))
      Successor.rescale(Known.count(Successor).value_or(0), Taken);
    setOrigins(BB.back(), BySuccessor);
  }
}

} // namespace flowkeep
