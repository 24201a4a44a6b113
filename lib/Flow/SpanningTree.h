/// \file
/// Spanning trees. The flow on the arcs outside one decides the flow on it
/// (Knuth and Stevenson, 1973), which both places counters and rounds flows.

#ifndef FLOWKEEP_LIB_FLOW_SPANNINGTREE_H
#define FLOWKEEP_LIB_FLOW_SPANNINGTREE_H

#include "Flow/FlowGraph.h"
#include "llvm/ADT/BitVector.h"

namespace flowkeep {

struct TreeArc {
  NodeId From;
  NodeId To;
  /// The weight for maxSpanningTree(), or the flow for completeTree().
  Wide Value;
};

/// The heaviest forest that spans \p Arcs, whatever their direction. Earlier
/// arcs win ties.
llvm::BitVector maxSpanningTree(unsigned NumNodes,
                                llvm::ArrayRef<TreeArc> Arcs);

/// Sets the arcs of \p Tree, to negative values if need be, so that each node
/// sends out its \p Surplus more than it takes in. Returns false if \p Tree has
/// a cycle or no values will do.
bool completeTree(llvm::MutableArrayRef<TreeArc> Arcs,
                  const llvm::BitVector &Tree, std::vector<Wide> Surplus);

} // namespace flowkeep

#endif
