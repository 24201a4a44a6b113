/// \file
/// Linear constraints over counts, solved by Z3.

#ifndef FLOWKEEP_LIB_FLOW_Z3_INTEGERPROGRAM_H
#define FLOWKEEP_LIB_FLOW_Z3_INTEGERPROGRAM_H

#include "Flow/FlowGraph.h"
#include "Flow/Z3/Prover.h"

namespace flowkeep {

enum class Relation : uint8_t { AtMost, Equal, AtLeast };

struct Constraint {
  llvm::SmallVector<Term, 4> Terms;
  Relation Is;
  Wide Bound;
};

/// Variables are numbered from zero, and range over the 64-bit counts.
class IntegerProgram {
public:
  /// Names a requirement that holds only in the checks that assume it.
  using Switch = unsigned;

  IntegerProgram(Prover &P, unsigned NumVariables);
  IntegerProgram(const IntegerProgram &) = delete;
  IntegerProgram &operator=(const IntegerProgram &) = delete;
  ~IntegerProgram();

  unsigned addVariable();
  /// At least one of \p Choices holds.
  void require(llvm::ArrayRef<Constraint> Choices);
  Switch offer(llvm::ArrayRef<Constraint> Choices);

  Outcome check(llvm::ArrayRef<Switch> Assumed);
  /// After a satisfiable check: the value of each variable.
  const std::vector<Wide> &model() const { return Model; }
  /// After an unsatisfiable check: assumptions that suffice for that, in order.
  const std::vector<Switch> &core() const { return Core; }

private:
  struct State;
  std::unique_ptr<State> Z3;
  std::vector<Wide> Model;
  std::vector<Switch> Core;
};

} // namespace flowkeep

#endif
