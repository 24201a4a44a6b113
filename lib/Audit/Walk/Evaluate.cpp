#include "Audit/Walk/Evaluate.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace flowkeep {

Address Address::of(const APInt &Pointer) {
  unsigned Half = Pointer.getBitWidth() / 2;
  return {Pointer.lshr(Half).getLimitedValue(),
          Pointer.trunc(Half).getLimitedValue()};
}

Constant *Address::as(Type *Ty) const {
  unsigned Width = Ty->getIntegerBitWidth(), Half = Width / 2;
  if (!isUIntN(Half, Object) || !isUIntN(Half, Offset))
    return nullptr;
  return ConstantInt::get(Ty, APInt(Width, Object).shl(Half) + Offset);
}

using CheckedOperation = APInt (APInt::*)(const APInt &, bool &) const;

static bool wraps(const Instruction &I, const APInt &A, const APInt &B,
                  CheckedOperation Signed, CheckedOperation Unsigned) {
  bool AsSigned = false, AsUnsigned = false;
  std::ignore = (A.*Signed)(B, AsSigned);
  std::ignore = (A.*Unsigned)(B, AsUnsigned);
  return (AsSigned && I.hasNoSignedWrap()) ||
         (AsUnsigned && I.hasNoUnsignedWrap());
}

/// \p I has flags. \p B is the same as \p A if it has one operand.
static bool breaksFlags(const Instruction &I, const APInt &A, const APInt &B) {
  unsigned Width = I.getType()->getScalarSizeInBits();
  switch (I.getOpcode()) {
  case Instruction::Add:
    return wraps(I, A, B, &APInt::sadd_ov, &APInt::uadd_ov);
  case Instruction::Sub:
    return wraps(I, A, B, &APInt::ssub_ov, &APInt::usub_ov);
  case Instruction::Mul:
    return wraps(I, A, B, &APInt::smul_ov, &APInt::umul_ov);
  case Instruction::Shl:
    return wraps(I, A, B, &APInt::sshl_ov, &APInt::ushl_ov);
  case Instruction::LShr:
  case Instruction::AShr:
    return B.ugt(A.countr_zero());
  case Instruction::UDiv:
    return B.isZero() || !A.urem(B).isZero();
  case Instruction::SDiv:
    return B.isZero() || !A.srem(B).isZero();
  case Instruction::Or:
    return A.intersects(B);
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return A.isNegative();
  case Instruction::ICmp:
    return A.isNegative() != B.isNegative();
  case Instruction::Trunc:
    return (I.hasNoSignedWrap() && !A.isSignedIntN(Width)) ||
           (I.hasNoUnsignedWrap() && !A.isIntN(Width));
  default:
    return false;
  }
}

static bool breaksFlags(const Instruction &I, Constant *A, Constant *B) {
  if (auto *Vector = dyn_cast<FixedVectorType>(A->getType()))
    return any_of(seq(Vector->getNumElements()), [&](unsigned Lane) {
      Constant *X = A->getAggregateElement(Lane),
               *Y = B->getAggregateElement(Lane);
      return X && Y && breaksFlags(I, X, Y);
    });
  auto *X = dyn_cast<ConstantInt>(A), *Y = dyn_cast<ConstantInt>(B);
  return X && Y && breaksFlags(I, X->getValue(), Y->getValue());
}

static Constant *addOffsets(const GEPOperator &GEP,
                            ArrayRef<Constant *> Operands,
                            const DataLayout &Layout) {
  if (!all_of(Operands, IsaPred<ConstantInt>) || GEP.getType()->isVectorTy() ||
      GEP.getSourceElementType()->isScalableTy())
    return nullptr;
  const APInt &Base = cast<ConstantInt>(Operands.front())->getValue();
  APInt Result = Base;
  bool GoesBack = false;
  auto Step = gep_type_begin(GEP);
  for (Constant *Operand : Operands.drop_front()) {
    APInt Index =
        cast<ConstantInt>(Operand)->getValue().sextOrTrunc(Base.getBitWidth());
    if (StructType *Record = Step.getStructTypeOrNull())
      Result += Layout.getStructLayout(Record)
                    ->getElementOffset(Index.getZExtValue())
                    .getFixedValue();
    else
      Result += Index * Step.getSequentialElementStride(Layout).getFixedValue();
    GoesBack |= Index.isNegative();
    ++Step;
  }
  Address From = Address::of(Base), To = Address::of(Result);
  if ((GEP.hasNoUnsignedSignedWrap() && Result != Base &&
       (!From.Object || From.Object != To.Object)) ||
      (GEP.hasNoUnsignedWrap() && GoesBack))
    return PoisonValue::get(Operands.front()->getType());
  return ConstantInt::get(Operands.front()->getType(), Result);
}

static bool holdsPointers(const Type *Ty) {
  return Ty->isPointerTy() || any_of(Ty->subtypes(), holdsPointers);
}

static Constant *fold(const Evaluator &E, const User &Op,
                      ArrayRef<Constant *> Operands) {
  unsigned Opcode = Operator::getOpcode(&Op);
  Type *Ty = E.heldType(Op.getType());
  if (const auto *GEP = dyn_cast<GEPOperator>(&Op))
    return addOffsets(*GEP, Operands, E.Layout);
  if (holdsPointers(Ty) || Opcode == Instruction::AddrSpaceCast)
    return nullptr;
  if (Opcode == Instruction::PtrToInt || Opcode == Instruction::IntToPtr)
    return ConstantFoldIntegerCast(Operands[0], Ty, /*IsSigned=*/false,
                                   E.Layout);
  if (Instruction::isCast(Opcode))
    return ConstantFoldCastOperand(Opcode, Operands[0], Ty, E.Layout);
  if (Instruction::isBinaryOp(Opcode))
    return ConstantFoldBinaryOpOperands(Opcode, Operands[0], Operands[1],
                                        E.Layout);
  if (const auto *Call = dyn_cast<CallBase>(&Op))
    return any_of(Call->args(),
                  [](const Value *V) { return holdsPointers(V->getType()); })
               ? nullptr
               : ConstantFoldCall(Call, Call->getCalledFunction(), Operands,
                                  &E.Library);
  const auto *I = dyn_cast<Instruction>(&Op);
  return I && !Op.getType()->isPointerTy()
             ? ConstantFoldInstOperands(I, Operands, E.Layout)
             : nullptr;
}

Constant *Evaluator::evaluate(const User &Op,
                              ArrayRef<Constant *> Operands) const {
  if (Operands.empty() || is_contained(Operands, nullptr))
    return nullptr;
  if (isa<FreezeInst>(Op))
    return isDefined(Operands[0]) ? Operands[0] : nullptr;
  if (!isa<InsertValueInst, InsertElementInst, ShuffleVectorInst, SelectInst>(
          Op)) {
    if (any_of(Operands, IsaPred<PoisonValue>))
      return PoisonValue::get(heldType(Op.getType()));
    if (!all_of(Operands, isDefined))
      return nullptr;
  }
  Constant *Result = fold(*this, Op, Operands);
  if (!Result || isa<ConstantExpr>(Result))
    return nullptr;
  const auto *I = dyn_cast<Instruction>(&Op);
  if (!I || !I->hasPoisonGeneratingFlags())
    return Result;
  auto IsSpecial = [](const Constant *C) {
    return isa<ConstantFP>(C) && !cast<ConstantFP>(C)->getValue().isFinite();
  };
  return breaksFlags(*I, Operands.front(), Operands.back()) ||
                 IsSpecial(Result) || any_of(Operands, IsSpecial)
             ? PoisonValue::get(Result->getType())
             : Result;
}

} // namespace flowkeep
