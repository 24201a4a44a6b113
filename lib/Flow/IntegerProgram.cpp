#include "Flow/IntegerProgram.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include <z3.h>

using namespace llvm;

namespace flowkeep {

/// Terms live as long as the context; only solvers, models and the like are
/// reference counted.
struct Prover::Context {
  Context() {
    Z3_config Config = Z3_mk_config();
    C = Z3_mk_context(Config);
    Z3_del_config(Config);
    Z3_set_error_handler(C, nullptr);
    Int = Z3_mk_int_sort(C);
  }
  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context() { Z3_del_context(C); }

  Z3_context C;
  Z3_sort Int;
  /// The context's `rlimit count` when it was last read.
  uint64_t Spent = 0;
};

Prover::Prover(uint32_t Budget) : Budget(Budget) {}
Prover::~Prover() = default;

struct IntegerProgram::State {
  /// The next call clears Z3's error code, so it is read after each step.
  void noteError() { Failed |= Z3_get_error_code(C) != Z3_OK; }

  Z3_ast number(Wide N) const {
    if (fitsCount(N))
      return Z3_mk_unsigned_int64(C, uint64_t(N), Int);
    APInt Big(128, {uint64_t(N), uint64_t(N >> 64)});
    return Z3_mk_numeral(C, toString(Big, 10, /*Signed=*/true).c_str(), Int);
  }

  Z3_ast formula(const Constraint &Rule) const {
    SmallVector<Z3_ast, 8> Terms{number(0)};
    for (Term T : Rule.Terms) {
      Z3_ast Variable = Variables[T.Variable];
      std::array Product{Z3_mk_int64(C, T.Factor, Int), Variable};
      Terms.push_back(T.Factor == 1 ? Variable
                                    : Z3_mk_mul(C, 2, Product.data()));
    }
    Z3_ast Sum = Z3_mk_add(C, Terms.size(), Terms.data());
    Z3_ast Bound = number(Rule.Bound);
    if (Rule.Is == Relation::Equal)
      return Z3_mk_eq(C, Sum, Bound);
    return Rule.Is == Relation::AtMost ? Z3_mk_le(C, Sum, Bound)
                                       : Z3_mk_ge(C, Sum, Bound);
  }

  Z3_ast anyOf(ArrayRef<Constraint> Choices) const {
    SmallVector<Z3_ast, 4> Formulas{Z3_mk_false(C)};
    for (const Constraint &Rule : Choices)
      Formulas.push_back(formula(Rule));
    return Z3_mk_or(C, Formulas.size(), Formulas.data());
  }

  void add(Z3_ast Formula) {
    Z3_solver_assert(C, Solver, Formula);
    noteError();
  }

  void configure(uint32_t Limit) {
    // The simplex-based arithmetic solver: the quicker one on flow problems.
    constexpr unsigned Simplex = 2;
    Z3_params Params = Z3_mk_params(C);
    Z3_params_inc_ref(C, Params);
    for (auto [Name, Value] : {std::pair{"rlimit", Limit},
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

  uint64_t workSoFar() const {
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

  std::vector<Wide> readModel() {
    std::vector<Wide> Values;
    Z3_model Found = Z3_solver_get_model(C, Solver);
    noteError();
    if (Failed)
      return Values;
    Z3_model_inc_ref(C, Found);
    for (Z3_ast Variable : Variables) {
      Z3_ast Numeral = nullptr;
      uint64_t Value = 0;
      Failed |= !Z3_model_eval(C, Found, Variable, /*model_completion=*/true,
                               &Numeral) ||
                !Z3_get_numeral_uint64(C, Numeral, &Value);
      Values.push_back(Value);
    }
    Z3_model_dec_ref(C, Found);
    return Values;
  }

  std::vector<Switch> readCore(ArrayRef<Switch> Assumed) {
    std::vector<Switch> Needed;
    Z3_ast_vector Found = Z3_solver_get_unsat_core(C, Solver);
    noteError();
    if (Failed)
      return Needed;
    Z3_ast_vector_inc_ref(C, Found);
    DenseSet<const void *> InCore;
    for (unsigned I = 0, N = Z3_ast_vector_size(C, Found); I != N; ++I)
      InCore.insert(Z3_ast_vector_get(C, Found, I));
    Z3_ast_vector_dec_ref(C, Found);
    copy_if(Assumed, std::back_inserter(Needed),
            [&](Switch S) { return InCore.contains(Switches[S]); });
    return Needed;
  }

  Z3_context C = nullptr;
  Z3_sort Int = nullptr;
  Z3_solver Solver = nullptr;
  std::vector<Z3_ast> Variables;
  std::vector<Z3_ast> Switches;
  bool Failed = false;
};

IntegerProgram::IntegerProgram(Prover &P, unsigned NumVariables)
    : Owner(P), Z3(std::make_unique<State>()) {
  if (!P.Z3)
    P.Z3 = std::make_unique<Prover::Context>();
  Z3->C = P.Z3->C;
  Z3->Int = P.Z3->Int;
  Z3->Solver = Z3_mk_simple_solver(Z3->C);
  Z3_solver_inc_ref(Z3->C, Z3->Solver);
  Z3->configure(P.Budget);
  for (unsigned I = 0; I != NumVariables; ++I)
    addVariable();
}

IntegerProgram::~IntegerProgram() { Z3_solver_dec_ref(Z3->C, Z3->Solver); }

unsigned IntegerProgram::addVariable() {
  Z3_ast Variable = Z3_mk_fresh_const(Z3->C, "x", Z3->Int);
  Z3->Variables.push_back(Variable);
  Z3->add(Z3_mk_ge(Z3->C, Variable, Z3->number(0)));
  Z3->add(Z3_mk_le(Z3->C, Variable, Z3->number(MaxCount)));
  return Z3->Variables.size() - 1;
}

void IntegerProgram::require(ArrayRef<Constraint> Choices) {
  Z3->add(Z3->anyOf(Choices));
}

IntegerProgram::Switch IntegerProgram::offer(ArrayRef<Constraint> Choices) {
  Z3_ast On = Z3_mk_fresh_const(Z3->C, "on", Z3_mk_bool_sort(Z3->C));
  Z3->Switches.push_back(On);
  Z3->add(Z3_mk_implies(Z3->C, On, Z3->anyOf(Choices)));
  return Z3->Switches.size() - 1;
}

Outcome IntegerProgram::check(ArrayRef<Switch> Assumed) {
  // Z3 does not count the fixed cost of a check.
  constexpr uint64_t Overhead = 200;
  if (!Owner.hasBudget())
    return Outcome::OutOfBudget;
  SmallVector<Z3_ast, 8> Literals;
  for (Switch S : Assumed)
    Literals.push_back(Z3->Switches[S]);
  Z3_lbool Answer = Z3_solver_check_assumptions(
      Z3->C, Z3->Solver, Literals.size(), Literals.data());
  Z3->noteError();
  if (Answer == Z3_L_TRUE)
    Model = Z3->readModel();
  else if (Answer == Z3_L_FALSE)
    Core = Z3->readCore(Assumed);

  uint64_t Work = Z3->workSoFar();
  Owner.charge(Overhead + Work - std::exchange(Owner.Z3->Spent, Work));
  if (Z3->Failed)
    return Outcome::Error;
  if (Answer == Z3_L_UNDEF)
    return Outcome::OutOfBudget;
  return Answer == Z3_L_TRUE ? Outcome::Satisfiable : Outcome::Unsatisfiable;
}

} // namespace flowkeep
