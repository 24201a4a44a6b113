#include "Flow/Z3/BitVectors.h"
#include "Flow/Z3/Session.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

static Z3_ast nodeOf(Bits Term) { return static_cast<Z3_ast>(Term.Node); }

struct BitVectors::State : Session {
  using Session::Session;

  void setModel(Z3_model New) {
    if (New)
      Z3_model_inc_ref(C, New);
    if (Z3_model Old = std::exchange(Model, New))
      Z3_model_dec_ref(C, Old);
  }
  Z3_ast holds(Bits Truth) const { return Z3_mk_eq(C, nodeOf(Truth), True); }
  /// Works it out at once if its operands are numbers.
  Bits folded(Z3_ast Node, unsigned Width, ArrayRef<Bits> Operands) const {
    bool AreNumbers = all_of(
        Operands, [&](Bits Own) { return Z3_is_numeral_ast(C, nodeOf(Own)); });
    return {AreNumbers ? Z3_simplify(C, Node) : Node, Width};
  }

  Z3_model Model = nullptr;
  Z3_ast False = Z3_mk_unsigned_int(C, 0, Z3_mk_bv_sort(C, 1)),
         True = Z3_mk_unsigned_int(C, 1, Z3_mk_bv_sort(C, 1));
};

BitVectors::BitVectors(Prover &Owner) : Z3(std::make_unique<State>(Owner)) {}
BitVectors::~BitVectors() { Z3->setModel(nullptr); }

Bits BitVectors::number(const APInt &Value) {
  unsigned Width = Value.getBitWidth();
  if (Width == 1)
    return {Value.isOne() ? Z3->True : Z3->False, 1};
  Z3_sort Sort = Z3_mk_bv_sort(Z3->C, Width);
  return {Value.isIntN(64)
              ? Z3_mk_unsigned_int64(Z3->C, Value.getZExtValue(), Sort)
              : Z3_mk_numeral(
                    Z3->C, toString(Value, 10, /*Signed=*/false).c_str(), Sort),
          Width};
}

Bits BitVectors::unknown(const Twine &Name, unsigned Width,
                         ArrayRef<Bits> Arguments) {
  auto Sorts = map_to_vector<4>(
      Arguments, [&](Bits Own) { return Z3_mk_bv_sort(Z3->C, Own.Width); });
  Z3_func_decl Function =
      Z3_mk_func_decl(Z3->C, Z3_mk_string_symbol(Z3->C, Name.str().c_str()),
                      Sorts.size(), Sorts.data(), Z3_mk_bv_sort(Z3->C, Width));
  return {Z3_mk_app(Z3->C, Function, Arguments.size(),
                    map_to_vector<4>(Arguments, nodeOf).data()),
          Width};
}

Bits BitVectors::apply(Operation Op, Bits A, Bits B) {
  static constexpr std::array Makers{
      Z3_mk_bvadd,  Z3_mk_bvsub,  Z3_mk_bvmul,  Z3_mk_bvudiv,
      Z3_mk_bvsdiv, Z3_mk_bvurem, Z3_mk_bvsrem, Z3_mk_bvshl,
      Z3_mk_bvlshr, Z3_mk_bvashr, Z3_mk_bvand,  Z3_mk_bvor,
      Z3_mk_bvxor,  Z3_mk_eq,     Z3_mk_bvult,  Z3_mk_bvslt};
  if (is_contained({Add, Multiply, And, Or, Xor, Equal}, Op) && precedes(B, A))
    std::swap(A, B);
  if (Op == Equal && A == B)
    return truth(true);
  if (A.Width == 1 && (Op == And || Op == Or) && isNumber(A))
    return A == truth(Op == And) ? B : A;
  Z3_ast Node = Makers[Op](Z3->C, nodeOf(A), nodeOf(B));
  return Op < Equal ? Z3->folded(Node, A.Width, {A, B})
                    : Z3->folded(Z3_mk_ite(Z3->C, Node, Z3->True, Z3->False), 1,
                                 {A, B});
}

Bits BitVectors::choose(Bits Truth, Bits Then, Bits Else) {
  if (isNumber(Truth) || Then == Else)
    return Truth == truth(true) ? Then : Else;
  return {Z3_mk_ite(Z3->C, Z3->holds(Truth), nodeOf(Then), nodeOf(Else)),
          Then.Width};
}

Bits BitVectors::extract(Bits From, unsigned Offset, unsigned Width) {
  if (Width == From.Width)
    return From;
  return Z3->folded(
      Z3_mk_extract(Z3->C, Offset + Width - 1, Offset, nodeOf(From)), Width,
      From);
}

Bits BitVectors::concatenate(Bits High, Bits Low) {
  return Z3->folded(Z3_mk_concat(Z3->C, nodeOf(High), nodeOf(Low)),
                    High.Width + Low.Width, {High, Low});
}

Bits BitVectors::resize(Bits From, unsigned Width, bool IsSigned) {
  if (Width <= From.Width)
    return extract(From, 0, Width);
  return Z3->folded((IsSigned ? Z3_mk_sign_ext : Z3_mk_zero_ext)(
                        Z3->C, Width - From.Width, nodeOf(From)),
                    Width, From);
}

bool BitVectors::isNumber(Bits Term) const {
  return Z3_is_numeral_ast(Z3->C, nodeOf(Term));
}

bool BitVectors::precedes(Bits A, Bits B) const {
  auto Rank = [&](Bits Term) {
    return std::pair(!isNumber(Term), Z3_get_ast_id(Z3->C, nodeOf(Term)));
  };
  return Rank(A) < Rank(B);
}

void BitVectors::enterScope() { Z3_solver_push(Z3->C, Z3->Solver); }
void BitVectors::leaveScope() { Z3_solver_pop(Z3->C, Z3->Solver, 1); }
void BitVectors::require(Bits Truth) { Z3->add(Z3->holds(Truth)); }

void BitVectors::exclude(ArrayRef<Bits> Truths) {
  SmallVector<Z3_ast> Cases{Z3_mk_false(Z3->C)};
  for (Bits Truth : Truths)
    Cases.push_back(Z3_mk_not(Z3->C, Z3->holds(Truth)));
  Z3->add(Z3_mk_or(Z3->C, Cases.size(), Cases.data()));
}

Outcome BitVectors::check() {
  Outcome Answer = Z3->check({});
  if (Answer == Outcome::Satisfiable)
    Z3->setModel(Z3_solver_get_model(Z3->C, Z3->Solver));
  return Answer;
}

APInt BitVectors::valueOf(Bits Term) {
  Z3_ast Numeral = nodeOf(Term);
  if (!isNumber(Term) && (!Z3_model_eval(Z3->C, Z3->Model, nodeOf(Term),
                                         /*model_completion=*/true, &Numeral) ||
                          !Z3_is_numeral_ast(Z3->C, Numeral))) {
    Z3->Failed = true;
    return APInt::getZero(Term.Width);
  }
  if (Term.Width == 1)
    return {1, Numeral == Z3->True};
  return {Term.Width, Z3_get_numeral_string(Z3->C, Numeral), 10};
}

} // namespace flowkeep
