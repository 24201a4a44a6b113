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

#include "Flow/FlowGraph.h"
#include "flowkeep/Flow/SolverOptions.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace flowkeep {

class Propagation;

class ConstraintSolver {
public:
  explicit ConstraintSolver(FlowConstraints &S);

  /// Gives every arc a count. \p Derive is called after each propagation, and
  /// may state more. \p Suggest is called if a fit is needed, for its targets
  /// and priors. Returns false if the certain facts alone have no solution.
  bool solve(llvm::function_ref<void()> Derive = nullptr,
             llvm::function_ref<void()> Suggest = nullptr);

  /// Whether solve() met facts that contradicted each other.
  bool hasRetracted() const { return !Retracted.empty(); }

  /// \name After solve()
  /// @{

  /// A minimal set of statements that prove the exact count of \p Arc.
  std::vector<unsigned> proofOf(ArcId Arc) const;
  /// The arcs that were estimated together with \p Arc.
  std::vector<ArcId> regionOf(ArcId Arc) const;
  /// For each arc, the range that the facts and exact ceilings allow.
  std::vector<Bounds> bounds(const SolverOptions &Options) const;
  /// @}

private:
  using Statement = FlowConstraints::Statement;

  /// A floor is a second, exact arc beside the one that carries the rest.
  struct Problem {
    FlowGraph G;
    std::vector<uint64_t> Floors;

    void assume(const Statement &Claim);
    void aim(llvm::ArrayRef<Term> Sum, double Value, double Weight);
  };

  std::vector<unsigned> facts() const;
  Problem problemOf(llvm::ArrayRef<unsigned> Facts) const;
  void record(const Propagation &P, Quality Q);

  bool prove();
  void propagateEstimates();
  bool estimate();
  bool fit(llvm::function_ref<bool(const Statement &)> IsKept);
  void addPriors(Problem &Open) const;
  bool retract();

  FlowConstraints &S;
  FlowGraph Bare;
  /// All that the facts decide.
  Problem Proved;
  bool IsAllProved = false;
  /// By arc: it lies in a region whose estimates contradict each other.
  std::vector<bool> IsContested;
  /// The source and first arc of each fact that is not believed.
  llvm::DenseSet<std::pair<unsigned, ArcId>> Retracted;
  unsigned ChecksLeft;
};

} // namespace flowkeep

#endif
