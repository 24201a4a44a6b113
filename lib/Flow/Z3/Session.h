/// \file
/// One Z3 solver, whose work is charged to a prover.

#ifndef FLOWKEEP_LIB_FLOW_Z3_SESSION_H
#define FLOWKEEP_LIB_FLOW_Z3_SESSION_H

#include "Flow/Z3/Prover.h"
#include "llvm/ADT/ArrayRef.h"
#include <z3.h>

namespace flowkeep {

/// Terms live as long as the prover; only solvers, models and the like are
/// reference counted.
struct Session {
  explicit Session(Prover &Owner);
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;
  ~Session() { Z3_solver_dec_ref(C, Solver); }

  /// The next call clears Z3's error code, so it is read after each step.
  void noteError() { Failed |= Z3_get_error_code(C) != Z3_OK; }
  void add(Z3_ast Formula) {
    Z3_solver_assert(C, Solver, Formula);
    noteError();
  }
  Outcome check(llvm::ArrayRef<Z3_ast> Assumed);

  Prover &Owner;
  Z3_context C;
  Z3_solver Solver;
  bool Failed = false;

private:
  uint64_t workSoFar() const;
};

} // namespace flowkeep

#endif
