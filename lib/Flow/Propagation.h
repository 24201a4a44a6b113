/// \file
/// The counts that follow from the facts by simple rules, in linear time:
///  - a node or an equation with one open arc decides it;
///  - open arcs that must add up to zero are all zero;
///  - what cannot be reached from outside is zero;
///  - an open arc that is the only link between two sets of open arcs carries
///    the surplus of one set, as the arc below an unknown diamond does.

#ifndef FLOWKEEP_LIB_FLOW_PROPAGATION_H
#define FLOWKEEP_LIB_FLOW_PROPAGATION_H

#include "Flow/Incidence.h"

namespace flowkeep {

class Propagation {
public:
  /// If \p Lenient, the first value found for an arc stands, and contradictions
  /// only show in contested().
  explicit Propagation(const FlowGraph &G, bool Lenient = false);

  const FlowGraph &graph() const { return G; }
  const Incidence &incidence() const { return Ends; }

  /// If so, nothing else here is meaningful.
  bool foundContradiction() const { return Contradiction; }

  /// The nodes at which counts were found to disagree.
  llvm::ArrayRef<NodeId> contested() const { return Contested; }

  bool isComplete() const { return NumOpen == 0; }
  bool isDecided(ArcId A) const { return Values[A] != Open; }
  Wide value(ArcId A) const { return Values[A]; }
  bool mayCarryFlow(ArcId A) const { return Values[A] != 0; }

private:
  static constexpr Wide Open = -1;

  /// A node's conservation law, or an equation: the open terms sum to `Rest`.
  struct Row {
    Wide Rest = 0;
    unsigned Positive = 0;
    unsigned Negative = 0;
  };

  template <typename FnT> void forEachRowOf(ArcId A, FnT Fn) const;
  template <typename FnT> void forEachTermOf(unsigned R, FnT Fn) const;

  void contradict(unsigned R);
  void decide(ArcId A, Wide Value);
  void examine(unsigned R);
  void drain();
  void zeroUnreachable();
  void decideBridges();

  const FlowGraph &G;
  Incidence Ends;
  std::vector<Wide> Values;
  std::vector<Row> Rows;
  /// For each arc, its rows among the equations. Empty if there are none.
  std::vector<llvm::SmallVector<Term, 1>> EquationRows;
  std::vector<unsigned> Work;
  std::vector<NodeId> Contested;
  unsigned NumOpen;
  bool Lenient;
  bool Contradiction = false;
};

} // namespace flowkeep

#endif
