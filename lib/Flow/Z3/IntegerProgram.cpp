#include "Flow/Z3/IntegerProgram.h"
#include "Flow/Z3/Session.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

struct IntegerProgram::State : Session {
  using Session::Session;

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

  Z3_sort Int = Z3_mk_int_sort(C);
  std::vector<Z3_ast> Variables;
  std::vector<Z3_ast> Switches;
};

IntegerProgram::IntegerProgram(Prover &P, unsigned NumVariables)
    : Z3(std::make_unique<State>(P)) {
  for (unsigned I = 0; I != NumVariables; ++I)
    addVariable();
}

IntegerProgram::~IntegerProgram() = default;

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
  SmallVector<Z3_ast, 8> Literals;
  for (Switch S : Assumed)
    Literals.push_back(Z3->Switches[S]);
  Outcome Answer = Z3->check(Literals);
  if (Answer == Outcome::Satisfiable)
    Model = Z3->readModel();
  else if (Answer == Outcome::Unsatisfiable)
    Core = Z3->readCore(Assumed);
  return Z3->Failed ? Outcome::Error : Answer;
}

} // namespace flowkeep
