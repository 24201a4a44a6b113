#include "Flow/GraphReach.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

using Neighbours = ArrayRef<SmallVector<unsigned, 2>>;

/// Returns whether \p Start is new.
static bool flood(unsigned Start, Neighbours Of, BitVector &Found) {
  if (Found[Start])
    return false;
  Found.set(Start);
  for (SmallVector<unsigned> Work{Start}; !Work.empty();)
    for (unsigned Next : Of[Work.pop_back_val()])
      if (!Found[Next]) {
        Found.set(Next);
        Work.push_back(Next);
      }
  return true;
}

/// Each flood backwards starts at a node that can reach only itself or the
/// starts of later floods. So, from the last on, a start that reaches no known
/// end is in one.
static BitVector findTraps(Neighbours Successors, Neighbours Predecessors,
                           BitVector ReachesEnd) {
  BitVector Seen = ReachesEnd, Traps(Seen.size());
  SmallVector<unsigned> Starts;
  for (unsigned Node = 0; Node != Seen.size(); ++Node)
    if (flood(Node, Predecessors, Seen))
      Starts.push_back(Node);
  for (unsigned Node : reverse(Starts))
    if (flood(Node, Predecessors, ReachesEnd))
      flood(Node, Successors, Traps);
  return Traps;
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
  GraphReach Reach{{}, BitVector(Size), BitVector(Size), {}};
  for (auto [N, Own] : zip(G.Nodes, Successors))
    Reach.Exits.push_back(N.MayExit || Own.empty());
  flood(0, Successors, Reach.IsReached);
  for (unsigned Node : Reach.Exits.set_bits())
    flood(Node, Predecessors, Reach.ReachesExit);
  Reach.IsTrapped = findTraps(Successors, Predecessors, Reach.ReachesExit);
  return Reach;
}

} // namespace flowkeep
