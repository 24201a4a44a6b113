#include "Flow/Islands.h"

using namespace llvm;

namespace flowkeep {

std::vector<Island> findIslands(const Incidence &Ends,
                                function_ref<bool(ArcId)> Carries) {
  BitVector Fed = Ends.reach(FlowGraph::Outside, [&](const Incidence::End &E) {
    return E.Leaves && Carries(E.Id);
  });
  std::vector<Island> Islands;
  // Zero until a node is visited, and then the first node of its group.
  std::vector<NodeId> Group(Ends.numNodes());
  SmallVector<NodeId, 16> Members;
  for (NodeId Root = 0; Root != Ends.numNodes(); ++Root) {
    if (Fed[Root] || Group[Root])
      continue;
    Group[Root] = Root;
    Members.assign({Root});
    for (size_t Next = 0; Next != Members.size(); ++Next)
      for (const Incidence::End &E : Ends.at(Members[Next]))
        if (!Fed[E.Other] && !Group[E.Other] && Carries(E.Id)) {
          Group[E.Other] = Root;
          Members.push_back(E.Other);
        }

    Island Found;
    for (NodeId N : Members)
      for (const Incidence::End &E : Ends.at(N)) {
        if (E.Leaves)
          continue;
        if (Group[E.Other] != Root)
          Found.Entering.push_back(E.Id);
        else if (Carries(E.Id))
          Found.Inner.push_back(E.Id);
      }
    if (!Found.Inner.empty())
      Islands.push_back(std::move(Found));
  }
  return Islands;
}

} // namespace flowkeep
