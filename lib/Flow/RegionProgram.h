/// \file
/// The questions that Z3 is asked about one region.
///
/// The rule against islands has exponentially many instances, so it is added
/// lazily: when a model has an island, a cut forbids that one and Z3 is asked
/// again. Minimising is bisection over such checks, which leaves a usable
/// answer whenever the budget ends.

#ifndef FLOWKEEP_LIB_FLOW_REGIONPROGRAM_H
#define FLOWKEEP_LIB_FLOW_REGIONPROGRAM_H

#include "Flow/Islands.h"
#include "Flow/Region.h"
#include "Flow/Z3/IntegerProgram.h"

namespace flowkeep {

/// The islands in the whole graph that giving \p Values to \p R would leave.
std::vector<Island> findIslands(Prover &Z3, const Propagation &P,
                                const Region &R, const Assignment &Values);

class RegionProgram {
public:
  using Switch = IntegerProgram::Switch;

  /// Whether \p R is small enough for Z3, and budget is left.
  static bool canAfford(const Prover &Z3, const Region &R);

  RegionProgram(Prover &Z3, const Propagation &P, const Region &R);

  Switch offer(const Constraint &Rule) { return Program.offer(Rule); }
  Outcome check(llvm::ArrayRef<Switch> Assumed = {});
  /// After a satisfiable check.
  Assignment solution() const;
  /// After an unsatisfiable check.
  const std::vector<Switch> &core() const { return Program.core(); }

  /// Finds the solution() that misses \p SoftConstraints by the least total
  /// amount.
  Outcome approach(llvm::ArrayRef<Equation> SoftConstraints);

  /// The links that are proved to have no value but the one in \p Solution.
  llvm::BitVector uniqueLinks(const Assignment &Solution);

  Bounds bounds(unsigned Link);

private:
  void forbid(const Island &Found);
  /// Lowers \p Objective from its value in the current model, and returns a
  /// value that it is proved not to go below. That is \p Floor at worst.
  Wide minimise(llvm::ArrayRef<Term> Objective, Wide Floor);

  Prover &Z3;
  const Propagation &P;
  const Region &R;
  IntegerProgram Program;
  /// The last model that had no islands.
  std::vector<Wide> Model;
};

} // namespace flowkeep

#endif
