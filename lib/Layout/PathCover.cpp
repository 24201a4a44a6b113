#include "Layout/PathCover.h"
#include "Layout/Matcher.h"
#include "Layout/Tuning.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

namespace {

class CycleBreaker {
public:
  CycleBreaker(unsigned NumBlocks, ArrayRef<FallThrough> Edges)
      : Edges(Edges), M(NumBlocks, Edges),
        Budget(M.Work + CoverTuning::BaseWork +
               (CoverTuning::WorkPerEdge * Edges.size())) {}

  std::vector<unsigned> run() {
    std::vector<unsigned> Forbidden = breakAll();
    keepIfBest();
    if (Edges.size() <= CoverTuning::MaxSolvedExactly) {
      for (unsigned Edge : Forbidden)
        M.setForbidden(Edge, false);
      branch();
    } else {
      searchLocally(Forbidden);
    }
    for (unsigned &Next : Best)
      Next = Next == NoBlock ? NoBlock : Edges[Next].To;
    return std::move(Best);
  }

private:
  using Cycle = SmallVector<unsigned, 8>;

  bool hasBudget() const { return M.Work < Budget; }
  /// Far above rounding noise.
  bool beatsBest(double Weight) const {
    return Best.empty() || Weight > BestWeight * (1 + 1e-9);
  }

  bool keepIfBest() {
    if (!beatsBest(M.Weight))
      return false;
    Best = M.Chosen;
    BestWeight = M.Weight;
    return true;
  }

  std::vector<Cycle> findCycles() {
    std::vector<Cycle> Cycles;
    BitVector Seen(M.Chosen.size());
    M.Work += M.Chosen.size() / 4;
    for (unsigned Start = 0; Start != M.Chosen.size(); ++Start) {
      Cycle Path;
      unsigned At = Start;
      for (; !Seen[At] && M.Chosen[At] != NoBlock;
           At = Edges[M.Chosen[At]].To) {
        Seen.set(At);
        Path.push_back(M.Chosen[At]);
      }
      if (At == Start && !Path.empty())
        Cycles.push_back(std::move(Path));
    }
    return Cycles;
  }

  /// The edges of \p C, by the weight that is left without each.
  SmallVector<std::pair<double, unsigned>, 8> rank(const Cycle &C) {
    SmallVector<std::pair<double, unsigned>, 8> Ranked;
    for (unsigned Edge : C) {
      M.setForbidden(Edge, true);
      Ranked.emplace_back(-M.Weight, Edge);
      M.setForbidden(Edge, false);
    }
    sort(Ranked);
    return Ranked;
  }

  /// Returns the edges that it forbade. \p Spared is the last to go.
  std::vector<unsigned> breakAll(unsigned Spared = NoBlock) {
    std::vector<unsigned> Forbidden;
    for (std::vector<Cycle> Cycles; !(Cycles = findCycles()).empty();)
      for (Cycle &C : Cycles) {
        if (any_of(C, [&](unsigned Edge) {
              return M.Chosen[Edges[Edge].From] != Edge;
            }))
          continue;
        if (!hasBudget()) {
          M.cut(*min_element(C, [&](unsigned A, unsigned B) {
            return Edges[A].Weight < Edges[B].Weight;
          }));
          continue;
        }
        erase(C, Spared);
        Forbidden.push_back(rank(C).front().second);
        M.setForbidden(Forbidden.back(), true);
      }
    return Forbidden;
  }

  /// A greedy choice may look worse once the cycles around it are broken. Each
  /// is taken back in turn, the heaviest first.
  void searchLocally(std::vector<unsigned> Forbidden) {
    stable_sort(Forbidden, [&](unsigned A, unsigned B) {
      return Edges[A].Weight > Edges[B].Weight;
    });
    for (unsigned Edge : Forbidden) {
      if (!hasBudget())
        return;
      M.setForbidden(Edge, false);
      std::vector<unsigned> Instead = breakAll(Edge);
      if (keepIfBest())
        continue;
      for (unsigned Other : Instead)
        M.setForbidden(Other, false);
      M.setForbidden(Edge, true);
    }
  }

  void branch() {
    if (!hasBudget() || !beatsBest(M.Weight))
      return;
    std::vector<Cycle> Cycles = findCycles();
    if (Cycles.empty()) {
      keepIfBest();
      return;
    }
    for (auto [Loss, Edge] : rank(Cycles.front())) {
      M.setForbidden(Edge, true);
      branch();
      M.setForbidden(Edge, false);
    }
  }

  ArrayRef<FallThrough> Edges;
  Matcher M;
  uint64_t Budget;
  std::vector<unsigned> Best;
  double BestWeight = 0;
};

} // namespace

std::vector<unsigned> coverWithPaths(unsigned NumBlocks,
                                     ArrayRef<FallThrough> Edges) {
  return CycleBreaker(NumBlocks, Edges).run();
}

double heaviestMatching(unsigned NumBlocks, ArrayRef<FallThrough> Edges) {
  return Matcher(NumBlocks, Edges).Weight;
}

} // namespace flowkeep
