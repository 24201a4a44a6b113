/// \file
/// A connected set of arcs that propagation left open: a problem of its own.

#ifndef FLOWKEEP_LIB_FLOW_REGION_H
#define FLOWKEEP_LIB_FLOW_REGION_H

#include "Flow/FlowGraph.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"

namespace flowkeep {

class Propagation;

/// One value for each link of a region.
using Assignment = std::vector<Wide>;

/// Nodes and links are numbered within the region.
struct Region {
  struct Node {
    Wide Supply = 0; ///< What arrives over decided arcs.
    Wide Demand = 0; ///< What leaves over decided arcs.
  };
  struct Link {
    unsigned From;
    unsigned To;
    ArcId Id;
    Count Guess;
    /// The prior chance that flow at `From` takes this link. Never zero.
    long double Chance;
    bool FromOutside;
  };

  std::optional<unsigned> linkOf(ArcId A) const;
  /// What is left to solve once the links in \p Held carry their guesses.
  Region without(const llvm::BitVector &Held) const;

  /// For each node, the flow that \p Values fails to carry away from it.
  std::vector<Wide> excess(const Assignment &Values) const;
  bool conserves(const Assignment &Values) const;
  /// Whether all but a hundredth of the largest flow is accounted for.
  bool nearlyConserves(const Assignment &Values) const;
  bool meetsEquations(const Assignment &Values) const;

  std::vector<Node> Nodes;
  std::vector<Link> Links;         ///< In the order of their arcs.
  std::vector<Equation> Equations; ///< Over links.
  std::vector<Target> Targets;     ///< Over links.
};

/// Puts two nodes in one class if they are in one region.
llvm::IntEqClasses groupNodes(const Propagation &P);
std::vector<Region> findRegions(const Propagation &P);

} // namespace flowkeep

#endif
