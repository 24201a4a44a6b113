#include "Flow/Z3/Session.h"
#include "llvm/ADT/StringRef.h"
#include <utility>

using namespace llvm;

namespace flowkeep {

struct Prover::Context {
  Context() {
    Z3_config Config = Z3_mk_config();
    C = Z3_mk_context(Config);
    Z3_del_config(Config);
    Z3_set_error_handler(C, nullptr);
  }
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context() { Z3_del_context(C); }

  Z3_context C;
  /// The context's `rlimit count` when it was last read.
  uint64_t Spent = 0;
};

Prover::Prover(uint32_t Budget) : Budget(Budget) {}
Prover::~Prover() = default;

Prover::Context &Prover::context() {
  if (!Z3)
    Z3 = std::make_unique<Context>();
  return *Z3;
}

Session::Session(Prover &Owner)
    : Owner(Owner), C(Owner.context().C), Solver(Z3_mk_simple_solver(C)) {
  Z3_solver_inc_ref(C, Solver);
  // The simplex-based arithmetic solver: the quicker one on flow problems.
  constexpr unsigned Simplex = 2;
  Z3_params Params = Z3_mk_params(C);
  Z3_params_inc_ref(C, Params);
  for (auto [Name, Value] : {std::pair{"rlimit", Owner.Budget},
                             {"random_seed", 0U},
                             {"arith.solver", Simplex},
                             {"relevancy", 0U}})
    Z3_params_set_uint(C, Params, Z3_mk_string_symbol(C, Name), Value);
  // Z3 would otherwise replace the compiler's SIGINT handler during a check.
  Z3_params_set_bool(C, Params, Z3_mk_string_symbol(C, "ctrl_c"), false);
  Z3_solver_set_params(C, Solver, Params);
  noteError();
  Z3_params_dec_ref(C, Params);
}

uint64_t Session::workSoFar() const {
  Z3_stats Stats = Z3_solver_get_statistics(C, Solver);
  Z3_stats_inc_ref(C, Stats);
  uint64_t Work = 0;
  for (unsigned I = 0, N = Z3_stats_size(C, Stats); I != N; ++I)
    if (StringRef(Z3_stats_get_key(C, Stats, I)) == "rlimit count")
      Work = Z3_stats_is_uint(C, Stats, I)
                 ? Z3_stats_get_uint_value(C, Stats, I)
                 : uint64_t(Z3_stats_get_double_value(C, Stats, I));
  Z3_stats_dec_ref(C, Stats);
  return Work;
}

Outcome Session::check(ArrayRef<Z3_ast> Assumed) {
  // Z3 does not count the fixed cost of a check.
  constexpr uint64_t Overhead = 200;
  if (!Owner.hasBudget())
    return Outcome::OutOfBudget;
  Z3_lbool Answer =
      Z3_solver_check_assumptions(C, Solver, Assumed.size(), Assumed.data());
  noteError();
  uint64_t Work = workSoFar();
  Owner.charge(Overhead + Work - std::exchange(Owner.context().Spent, Work));
  if (Failed)
    return Outcome::Error;
  if (Answer == Z3_L_UNDEF)
    return Outcome::OutOfBudget;
  return Answer == Z3_L_TRUE ? Outcome::Satisfiable : Outcome::Unsatisfiable;
}

} // namespace flowkeep
