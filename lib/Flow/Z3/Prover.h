/// \file
/// This folder is the wall around Z3: no other includes it, and its seed,
/// limits and errors are all handled here.

#ifndef FLOWKEEP_LIB_FLOW_Z3_PROVER_H
#define FLOWKEEP_LIB_FLOW_Z3_PROVER_H

#include <algorithm>
#include <cstdint>
#include <memory>

namespace flowkeep {

enum class Outcome : uint8_t { Satisfiable, Unsatisfiable, OutOfBudget, Error };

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
  friend struct Session;
  struct Context;
  Context &context();

  std::unique_ptr<Context> Z3;
  uint32_t Budget;
};

} // namespace flowkeep

#endif
