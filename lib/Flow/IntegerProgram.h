/// \file
/// Linear constraints over counts. This is the wall around Z3: no other file
/// includes it, and its seed, limits and errors are all handled here.

#ifndef FLOWKEEP_LIB_FLOW_INTEGERPROGRAM_H
#define FLOWKEEP_LIB_FLOW_INTEGERPROGRAM_H

#include "Flow/FlowGraph.h"
#include <memory>

namespace flowkeep {

enum class Outcome : uint8_t { Satisfiable, Unsatisfiable, OutOfBudget, Error };

enum class Relation : uint8_t { AtMost, Equal, AtLeast };

struct Constraint {
  llvm::SmallVector<Term, 4> Terms;
  Relation Is;
  Wide Bound;
};

/// One Z3 context, made on first use, and the work that it may still do.
class Prover {
public:
  explicit Prover(uint32_t Budget);
  Prover(const Prover &) = delete;
  Prover &operator=(const Prover &) = delete;
  ~Prover();

  bool hasBudget() const { return Budget > 0; }
  /// Accounts for work that is done on Z3's behalf.
  void charge(uint64_t Work) { Budget -= std::min<uint64_t>(Budget, Work); }

private:
  friend class IntegerProgram;
  struct Context;
  std::unique_ptr<Context> Z3;
  uint32_t Budget;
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
  Prover &Owner;
  std::unique_ptr<State> Z3;
  std::vector<Wide> Model;
  std::vector<Switch> Core;
};

} // namespace flowkeep

#endif
