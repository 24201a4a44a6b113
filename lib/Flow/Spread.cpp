#include "Flow/Solver.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace flowkeep {

void spread(FlowGraph &G) {
  struct Balance {
    Wide Surplus = 0;
    unsigned NumOpen = 0;
    /// Of the open arcs. With just one, this is it.
    ArcId Xor = 0;
  };
  std::vector<Balance> Nodes(G.NumNodes);
  auto Settle = [&](const Arc &A) {
    Nodes[A.To].Surplus += A.Flow.value();
    Nodes[A.From].Surplus -= A.Flow.value();
  };
  for (auto [Id, A] : enumerate(G.Arcs)) {
    if (A.Flow.isKnown()) {
      Settle(A);
      continue;
    }
    for (NodeId End : {A.From, A.To}) {
      ++Nodes[End].NumOpen;
      Nodes[End].Xor ^= Id;
    }
  }

  auto Work = to_vector(seq<NodeId>(1, G.NumNodes));
  for (size_t Next = 0; Next != Work.size(); ++Next) {
    NodeId Node = Work[Next];
    if (Node == FlowGraph::Outside || Nodes[Node].NumOpen != 1)
      continue;
    ArcId Id = Nodes[Node].Xor;
    Arc &A = G.Arcs[Id];
    Wide Needed = A.From == Node ? Nodes[Node].Surplus : -Nodes[Node].Surplus;
    A.Flow = Count::estimated(uint64_t(std::clamp<Wide>(Needed, 0, MaxCount)));
    Settle(A);
    for (NodeId End : {A.From, A.To}) {
      --Nodes[End].NumOpen;
      Nodes[End].Xor ^= Id;
      Work.push_back(End);
    }
  }
}

} // namespace flowkeep
