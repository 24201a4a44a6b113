/// \file
/// The arcs at each node of a graph, in one flat array.

#ifndef FLOWKEEP_LIB_FLOW_INCIDENCE_H
#define FLOWKEEP_LIB_FLOW_INCIDENCE_H

#include "Flow/FlowGraph.h"
#include "llvm/ADT/BitVector.h"
#include <numeric>

namespace flowkeep {

class Incidence {
public:
  /// An arc, seen from one of its ends.
  struct End {
    ArcId Id;
    NodeId Other;
    bool Leaves;
  };

  /// \p Arcs is any indexable range of things with `From` and `To`.
  template <typename ArcsT>
  Incidence(unsigned NumNodes, const ArcsT &Arcs)
      : Start(NumNodes + 2), Ends(2 * Arcs.size()) {
    for (const auto &A : Arcs) {
      ++Start[A.From + 2];
      ++Start[A.To + 2];
    }
    std::partial_sum(Start.begin(), Start.end(), Start.begin());
    for (ArcId Id = 0; Id != Arcs.size(); ++Id) {
      const auto &A = Arcs[Id];
      Ends[Start[A.From + 1]++] = {Id, A.To, true};
      Ends[Start[A.To + 1]++] = {Id, A.From, false};
    }
  }

  unsigned numNodes() const { return Start.size() - 2; }

  llvm::ArrayRef<End> at(NodeId N) const {
    return llvm::ArrayRef(Ends).slice(Start[N], Start[N + 1] - Start[N]);
  }

  /// The nodes that \p Root reaches over the ends that \p CanCross accepts.
  template <typename PredT>
  llvm::BitVector reach(NodeId Root, PredT CanCross) const {
    llvm::BitVector Seen(numNodes());
    llvm::SmallVector<NodeId, 32> Work{Root};
    Seen.set(Root);
    while (!Work.empty())
      for (const End &E : at(Work.pop_back_val()))
        if (!Seen[E.Other] && CanCross(E)) {
          Seen.set(E.Other);
          Work.push_back(E.Other);
        }
    return Seen;
  }

private:
  std::vector<unsigned> Start;
  std::vector<End> Ends;
};

} // namespace flowkeep

#endif
