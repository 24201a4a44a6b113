#include "Flow/SpanningTree.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace flowkeep {

BitVector maxSpanningTree(unsigned NumNodes, ArrayRef<TreeArc> Arcs) {
  auto ByWeight = to_vector(seq<ArcId>(Arcs.size()));
  stable_sort(ByWeight,
              [&](ArcId A, ArcId B) { return Arcs[A].Value > Arcs[B].Value; });

  // IntEqClasses neither balances its trees nor shortens them on a look-up.
  auto Parent = to_vector(seq<NodeId>(NumNodes));
  auto Root = [&](NodeId N) {
    while (Parent[N] != N)
      N = Parent[N] = Parent[Parent[N]];
    return N;
  };
  BitVector Tree(Arcs.size());
  for (ArcId A : ByWeight) {
    NodeId From = Root(Arcs[A].From), To = Root(Arcs[A].To);
    Tree[A] = From != To;
    Parent[To] = From;
  }
  return Tree;
}

bool completeTree(MutableArrayRef<TreeArc> Arcs, const BitVector &Tree,
                  std::vector<Wide> Surplus) {
  // Once a node has one tree arc left, the xor of their numbers names it.
  std::vector<unsigned> Degree(Surplus.size());
  std::vector<ArcId> Remaining(Surplus.size());
  for (auto [Id, A] : enumerate(Arcs)) {
    if (!Tree[Id]) {
      Surplus[A.From] -= A.Value;
      Surplus[A.To] += A.Value;
      continue;
    }
    for (NodeId N : {A.From, A.To}) {
      ++Degree[N];
      Remaining[N] ^= Id;
    }
  }
  for (NodeId Start = 0; Start != Surplus.size(); ++Start)
    for (NodeId Leaf = Start; Degree[Leaf] == 1;) {
      ArcId Id = Remaining[Leaf];
      TreeArc &A = Arcs[Id];
      NodeId Other = A.From == Leaf ? A.To : A.From;
      A.Value = A.From == Leaf ? Surplus[Leaf] : -Surplus[Leaf];
      Surplus[Other] += std::exchange(Surplus[Leaf], 0);
      Degree[Leaf] = 0;
      --Degree[Other];
      Remaining[Other] ^= Id;
      Leaf = Other;
    }
  return all_of(Degree, [](unsigned D) { return D == 0; }) &&
         all_of(Surplus, [](Wide S) { return S == 0; });
}

} // namespace flowkeep
