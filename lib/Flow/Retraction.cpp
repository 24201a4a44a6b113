#include "Flow/Retraction.h"
#include "Flow/Problem.h"
#include "Flow/Propagation.h"
#include "Flow/Region.h"
#include "Flow/Solver.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

std::vector<unsigned> findRetractions(const FlowConstraints &S,
                                      unsigned &ChecksLeft) {
  auto Contradict = [&](ArrayRef<unsigned> Facts) {
    if (!ChecksLeft)
      return true;
    --ChecksLeft;
    FlowGraph G = Problem(S, Facts).G;
    return !solve(G, WithoutZ3);
  };
  auto SourceOf = [&](unsigned Index) {
    return S.statements()[Index].SourceIndex;
  };
  auto TrustOf = [&](unsigned Index) {
    return S.source(SourceOf(Index)).Trust;
  };
  std::vector<unsigned> Facts = factsOf(S);
  std::vector<unsigned> Core = minimalSubset(Facts, Contradict);
  if (!ChecksLeft) {
    erase_if(Facts,
             [&](unsigned Index) { return TrustOf(Index) == Source::Certain; });
    return Facts;
  }

  Source::TrustT Least = Source::Observed;
  for (unsigned Index : Core)
    Least = std::min(Least, TrustOf(Index));
  erase_if(Core, [&](unsigned Index) { return TrustOf(Index) > Least; });
  SmallDenseSet<unsigned> Suspects(from_range, map_range(Core, SourceOf));
  auto IsSuspect = [&](unsigned Index) {
    return Suspects.contains(SourceOf(Index));
  };
  Problem Others(S,
                 to_vector(make_filter_range(Facts, std::not_fn(IsSuspect))));
  IntEqClasses Regions = groupNodes(Propagation(Others.G, /*Lenient=*/true));
  auto RegionOf = [&](Term T) {
    return Regions[Others.G.Arcs[T.Variable].From];
  };
  BitVector IsHit(Regions.getNumClasses());
  for (unsigned Index : Core)
    for (Term T : S.statements()[Index].Sum)
      IsHit.set(RegionOf(T));
  erase_if(Facts, [&](unsigned Index) {
    return !IsSuspect(Index) || none_of(S.statements()[Index].Sum, [&](Term T) {
      return IsHit[RegionOf(T)];
    });
  });
  return Facts;
}

} // namespace flowkeep
