#include "Flow/GraphReach.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

static BitVector closureOf(BitVector Found,
                           ArrayRef<SmallVector<unsigned, 2>> Neighbours) {
  for (SmallVector<unsigned> Work(Found.set_bits()); !Work.empty();)
    for (unsigned Next : Neighbours[Work.pop_back_val()])
      if (!Found[Next]) {
        Found.set(Next);
        Work.push_back(Next);
      }
  return Found;
}

Expected<GraphReach> GraphReach::of(const CountedGraph &G) {
  size_t Size = G.Nodes.size();
  if (!Size)
    return createStringError("the graph has no node");
  std::vector<SmallVector<unsigned, 2>> Successors(Size), Predecessors(Size);
  for (auto [Index, E] : enumerate(G.Edges)) {
    if (E.From >= Size || E.To >= Size)
      return createStringError("edge " + Twine(Index) +
                               " names a node that the graph lacks");
    if (!std::isfinite(E.Weight) || E.Weight < 0)
      return createStringError("edge " + Twine(Index) +
                               " has a weight that is negative or not finite");
    Successors[E.From].push_back(E.To);
    Predecessors[E.To].push_back(E.From);
  }
  BitVector Exits, Start(Size);
  for (auto [N, Own] : zip(G.Nodes, Successors))
    Exits.push_back(N.MayExit || Own.empty());
  return GraphReach{Exits, closureOf(Start.set(0), Successors),
                    closureOf(Exits, Predecessors)};
}

} // namespace flowkeep
