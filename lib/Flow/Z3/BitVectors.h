/// \file
/// Formulas over bit-vectors and uninterpreted functions, solved by Z3. A truth
/// value is a vector of one bit.

#ifndef FLOWKEEP_LIB_FLOW_Z3_BITVECTORS_H
#define FLOWKEEP_LIB_FLOW_Z3_BITVECTORS_H

#include "Flow/Z3/Prover.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"

namespace flowkeep {

/// Terms that are built alike are the same term.
struct Bits {
  bool operator==(Bits Other) const { return Node == Other.Node; }
  bool operator!=(Bits Other) const { return Node != Other.Node; }

  void *Node = nullptr;
  unsigned Width = 0;
};

class BitVectors {
public:
  enum Operation : uint8_t {
    Add,
    Subtract,
    Multiply,
    DivideUnsigned,
    DivideSigned,
    RemainderUnsigned,
    RemainderSigned,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    And,
    Or,
    Xor,
    // These give a truth value.
    Equal,
    LessUnsigned,
    LessSigned,
  };

  explicit BitVectors(Prover &Owner);
  BitVectors(const BitVectors &) = delete;
  BitVectors &operator=(const BitVectors &) = delete;
  ~BitVectors();

  Bits number(const llvm::APInt &Value);
  Bits truth(bool Value) { return number(llvm::APInt(1, Value)); }
  /// One name with the same widths is one function. A variable has no
  /// arguments.
  Bits unknown(const llvm::Twine &Name, unsigned Width,
               llvm::ArrayRef<Bits> Arguments = {});
  Bits apply(Operation Op, Bits A, Bits B);
  Bits equal(Bits A, Bits B) { return apply(Equal, A, B); }
  Bits negate(Bits Truth) { return apply(Xor, Truth, truth(true)); }
  Bits choose(Bits Truth, Bits Then, Bits Else);
  Bits extract(Bits From, unsigned Offset, unsigned Width);
  Bits concatenate(Bits High, Bits Low);
  /// Cuts off the high bits, or extends.
  Bits resize(Bits From, unsigned Width, bool IsSigned);

  bool isNumber(Bits Term) const;
  /// A fixed order of terms.
  bool precedes(Bits A, Bits B) const;

  /// What is required lasts until the scope that it was required in is left.
  void enterScope();
  void leaveScope();
  void require(Bits Truth);
  /// Requires that at least one is false.
  void exclude(llvm::ArrayRef<Bits> Truths);
  Outcome check();
  /// In the model of the last satisfiable check.
  llvm::APInt valueOf(Bits Term);

private:
  struct State;
  std::unique_ptr<State> Z3;
};

} // namespace flowkeep

#endif
