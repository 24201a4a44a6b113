/// \file
/// The meaning of instructions without side effects, as bit-vectors. What is
/// not modelled, such as floating point, is an uninterpreted function of its
/// operands. That loses precision, but never a behaviour.

#ifndef FLOWKEEP_LIB_PROVE_OPERATIONS_H
#define FLOWKEEP_LIB_PROVE_OPERATIONS_H

#include "Flow/Z3/BitVectors.h"
#include "llvm/IR/Operator.h"

namespace flowkeep {

struct Symbol {
  /// What a machine computes, even if that breaks a flag.
  Bits Value;
  /// Whether it is poison.
  Bits Poison;
  bool IsUndef = false;
};

class Operations {
public:
  /// Unless \p IsPrecise, products and quotients of two unknowns are not
  /// modelled, since Z3 is slow on them.
  Operations(BitVectors &Terms, const llvm::DataLayout &Layout, bool IsPrecise)
      : Terms(Terms), Layout(Layout), IsPrecise(IsPrecise) {}

  unsigned widthOf(llvm::Type *Ty) const;
  Symbol defined(Bits Value) { return {Value, Terms.truth(false)}; }

  /// For a call, \p Operands are its arguments.
  Symbol encode(const llvm::User &Op, llvm::ArrayRef<Symbol> Operands);
  /// An unknown function of \p Operands, which is the same for the same
  /// operation on the same types.
  Bits opaque(const llvm::User &Op, llvm::ArrayRef<Bits> Operands,
              llvm::Type *Result, llvm::StringRef Role = "");

  BitVectors &Terms;
  /// Whether nothing has been encoded yet in a way that loses precision.
  bool IsExact = true;

private:
  Bits compare(llvm::CmpInst::Predicate Is, Bits A, Bits B);
  Bits compareFloats(llvm::CmpInst::Predicate Is, Bits A, Bits B);
  bool isCheap(BitVectors::Operation Op, Bits A, Bits B) const;
  Bits wraps(BitVectors::Operation Op, Bits A, Bits B, bool IsSigned);
  Bits breaksFlags(const llvm::Instruction &I, Bits A, Bits B, Bits Result);
  std::optional<Bits> intrinsic(const llvm::CallBase &Call,
                                llvm::ArrayRef<Bits> Arguments);
  std::optional<Bits> model(const llvm::User &Op,
                            llvm::ArrayRef<Bits> Operands);
  Bits address(const llvm::GEPOperator &GEP, llvm::ArrayRef<Bits> Operands);

  const llvm::DataLayout &Layout;
  bool IsPrecise;
};

/// Whether \p V depends only on its operands.
bool isPure(const llvm::Value &V);

} // namespace flowkeep

#endif
