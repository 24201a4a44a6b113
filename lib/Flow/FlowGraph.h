/// \file
/// A network in which flow is conserved at every node.
///
/// One node stands for everything outside the function. Arcs from it carry the
/// calls, and arcs to it carry the returns and whatever leaks, so the whole is
/// a circulation and no node is an exception.

#ifndef FLOWKEEP_LIB_FLOW_FLOWGRAPH_H
#define FLOWKEEP_LIB_FLOW_FLOWGRAPH_H

#include "Flow/Wide.h"
#include "flowkeep/Flow/FlowConstraints.h"
#include <vector>

namespace flowkeep {

using NodeId = unsigned;

struct Arc {
  NodeId From;
  NodeId To;
  /// An exact count is a fact, and an estimated one a guess to stay near.
  Count Flow;
  /// The prior weight among the arcs that leave `From`. It is used unless all
  /// of those have counts, which then give the probabilities.
  double Probability;
  /// Below 1, flow prefers routes that avoid this arc, however far ahead it is.
  double Plausibility = 1;
};

inline Wide evaluate(llvm::ArrayRef<Term> Terms, llvm::ArrayRef<Wide> Values) {
  Wide Total = 0;
  for (Term T : Terms)
    Total += T.Factor * Values[T.Variable];
  return Total;
}

/// A fact about several arcs: their terms add up to `Total`.
struct Equation {
  llvm::SmallVector<Term, 4> Terms;
  Wide Total = 0;
};

/// A guess about several arcs: their terms add up to about `Value`.
struct Target {
  llvm::SmallVector<Term, 1> Terms;
  double Value;
  double Weight;
};

struct FlowGraph {
  static constexpr NodeId Outside = 0;

  NodeId addNode() { return NumNodes++; }
  ArcId addArc(NodeId From, NodeId To, Count Flow = {},
               double Probability = 1) {
    Arcs.push_back({From, To, Flow, Probability});
    return Arcs.size() - 1;
  }

  unsigned NumNodes = 1;
  std::vector<Arc> Arcs;
  std::vector<Equation> Equations;
  std::vector<Target> Targets;
};

} // namespace flowkeep

#endif
