/// \file
/// Turns the statements of models into counts, without Z3.
///
/// 1. Propagation proves what follows from the facts. If they contradict each
///    other, those of the least trusted source are retracted in that place.
/// 2. Estimates are propagated in the same way, and stand wherever they agree.
/// 3. Models may build on the results, so these steps repeat.
/// 4. One fit estimates the rest from targets and priors.

#ifndef FLOWKEEP_LIB_FLOW_CONSTRAINTSOLVER_H
#define FLOWKEEP_LIB_FLOW_CONSTRAINTSOLVER_H

#include "Flow/Problem.h"
#include "llvm/ADT/DenseSet.h"

namespace flowkeep {

class Propagation;

class ConstraintSolver {
public:
  explicit ConstraintSolver(FlowConstraints &S) : S(S) {}

  /// Gives every arc a count. \p Derive is called after each propagation, and
  /// may state more. \p Suggest is called if a fit is needed, for its targets
  /// and priors. Returns false if the certain facts alone have no solution.
  bool solve(llvm::function_ref<void()> Derive = nullptr,
             llvm::function_ref<void()> Suggest = nullptr);

  /// Whether solve() met facts that contradicted each other.
  bool hasRetracted() const { return !Retracted.empty(); }

private:
  void record(const Propagation &P, Quality Q);

  bool prove();
  void propagateEstimates();
  bool estimate();
  bool fit(llvm::function_ref<bool(const Statement &)> IsKept);
  void addPriors(Problem &Open) const;
  bool attempt(llvm::function_ref<void()> Derive,
               llvm::function_ref<void()> Suggest);

  FlowConstraints &S;
  /// All that the facts decide.
  Problem Proved;
  bool IsAllProved = false;
  /// By arc: it lies in a region whose estimates contradict each other.
  std::vector<bool> IsContested;
  /// The source and first arc of each fact that is not believed.
  llvm::DenseSet<std::pair<unsigned, ArcId>> Retracted;
};

} // namespace flowkeep

#endif
