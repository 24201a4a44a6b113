/// \file
/// Flow constraints as a graph for propagation and the fit.

#ifndef FLOWKEEP_LIB_FLOW_PROBLEM_H
#define FLOWKEEP_LIB_FLOW_PROBLEM_H

#include "Flow/FlowGraph.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace flowkeep {

using Statement = FlowConstraints::Statement;

inline bool isOneArc(llvm::ArrayRef<Term> Sum) {
  return Sum.size() == 1 && Sum.front().Factor == 1;
}
inline bool isFact(const Statement &Claim) {
  return Claim.Kind == Statement::Fact || Claim.Kind == Statement::Floor;
}

/// The numbers of the facts and floors of \p S.
std::vector<unsigned> factsOf(const FlowConstraints &S);

/// A minimal subset of \p All for which \p Holds, as it must for all of them.
std::vector<unsigned>
minimalSubset(llvm::ArrayRef<unsigned> All,
              llvm::function_ref<bool(llvm::ArrayRef<unsigned>)> Holds);

/// Arcs keep their numbers. A block is two nodes with its arc between them, so
/// that its count can be exact while the edges around it are not. A floor is a
/// further, exact arc beside the one that carries the rest.
struct Problem {
  Problem() = default;
  /// Assumes the statements of \p S with the numbers \p Facts.
  Problem(const FlowConstraints &S, llvm::ArrayRef<unsigned> Facts);

  /// Makes \p Claim hold. An estimate is dropped if its arc has a count.
  void assume(const Statement &Claim);
  void addTarget(llvm::ArrayRef<Term> Sum, double Value, double Weight);

  FlowGraph G;
  std::vector<uint64_t> Floors;
};

} // namespace flowkeep

#endif
