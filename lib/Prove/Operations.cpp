#include "Prove/Operations.h"
#include "Prove/Tuning.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace flowkeep {

using BV = BitVectors;

bool isPure(const Value &V) {
  const auto *I = dyn_cast<Instruction>(&V);
  return I && !I->mayReadOrWriteMemory() && !I->isTerminator() &&
         !I->isEHPad() && !isa<PHINode, AllocaInst>(I) &&
         !(isa<CallBase>(I) && cast<CallBase>(I)->doesNotReturn());
}

unsigned Operations::widthOf(Type *Ty) const {
  if (Ty->isIntOrPtrTy())
    return Layout.getTypeSizeInBits(Ty);
  // A result with its overflow bit, or a like pair, is held side by side.
  if (Ty->isStructTy() && Ty->getStructNumElements() == 2)
    return std::min(widthOf(Ty->getStructElementType(0)) +
                        widthOf(Ty->getStructElementType(1)),
                    ProveTuning::MaxWidth);
  return Ty->isFloatingPointTy() ? Ty->getScalarSizeInBits()
                                 : ProveTuning::MaxWidth;
}

Bits Operations::opaque(const User &Op, ArrayRef<Bits> Operands, Type *Result,
                        StringRef Role) {
  IsExact &= isa<StoreInst>(Op);
  std::string Name;
  raw_string_ostream OS(Name);
  OS << Role << Operator::getOpcode(&Op) << ' ' << *Op.getType();
  for (const Value *Operand : Op.operands())
    OS << ' ' << *Operand->getType();
  if (const auto *Call = dyn_cast<CallBase>(&Op))
    OS << ' ' << Call->getCalledOperand()->getName();
  else if (const auto *Compare = dyn_cast<CmpInst>(&Op))
    OS << ' ' << Compare->getPredicate();
  else if (const auto *GEP = dyn_cast<GEPOperator>(&Op))
    OS << ' ' << *GEP->getSourceElementType();
  else if (const auto *Update = dyn_cast<AtomicRMWInst>(&Op))
    OS << ' ' << Update->getOperation();
  else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&Op))
    interleaveComma(Shuffle->getShuffleMask(), OS);
  else if (const auto *Extract = dyn_cast<ExtractValueInst>(&Op))
    interleaveComma(Extract->indices(), OS);
  else if (const auto *Insert = dyn_cast<InsertValueInst>(&Op))
    interleaveComma(Insert->indices(), OS);
  SmallVector<Bits> Ordered(Operands);
  if (const auto *I = dyn_cast<BinaryOperator>(&Op);
      I && I->isCommutative() && Terms.precedes(Ordered[1], Ordered[0]))
    std::swap(Ordered[0], Ordered[1]);
  return Terms.unknown(Name, widthOf(Result), Ordered);
}

Bits Operations::compare(CmpInst::Predicate Is, Bits A, Bits B) {
  if (Is == CmpInst::ICMP_EQ)
    return Terms.equal(A, B);
  if (ICmpInst::isLT(Is))
    return Terms.apply(
        CmpInst::isSigned(Is) ? BV::LessSigned : BV::LessUnsigned, A, B);
  return ICmpInst::isGT(Is)
             ? compare(CmpInst::getSwappedPredicate(Is), B, A)
             : Terms.negate(compare(CmpInst::getInversePredicate(Is), A, B));
}

/// Two numbers are equal, greater, less or unordered, and a predicate has one
/// bit for each.
Bits Operations::compareFloats(CmpInst::Predicate Is, Bits A, Bits B) {
  if (Terms.precedes(B, A))
    return compareFloats(CmpInst::getSwappedPredicate(Is), B, A);
  IsExact = false;
  Bits Relation = Terms.resize(Terms.unknown("order", 2, {A, B}), 4, false);
  return Terms.extract(
      Terms.apply(BV::ShiftRight, Terms.number(APInt(4, Is)), Relation), 0, 1);
}

static std::optional<BV::Operation> operationFor(unsigned Opcode) {
  constexpr std::array<unsigned, BV::Equal> Opcodes{
      Instruction::Add,  Instruction::Sub,  Instruction::Mul,
      Instruction::UDiv, Instruction::SDiv, Instruction::URem,
      Instruction::SRem, Instruction::Shl,  Instruction::LShr,
      Instruction::AShr, Instruction::And,  Instruction::Or,
      Instruction::Xor};
  const auto *Found = find(Opcodes, Opcode);
  if (Found == Opcodes.end())
    return std::nullopt;
  return BV::Operation(Found - Opcodes.begin());
}

bool Operations::isCheap(BV::Operation Op, Bits A, Bits B) const {
  return IsPrecise || Op < BV::Multiply || Op > BV::RemainderSigned ||
         (Op == BV::Multiply ? Terms.isNumber(A) || Terms.isNumber(B)
                             : Terms.isNumber(A) && Terms.isNumber(B));
}

Bits Operations::wraps(BV::Operation Op, Bits A, Bits B, bool IsSigned) {
  Bits Result = Terms.apply(Op, A, B);
  if (Op == BV::ShiftLeft)
    return Terms.negate(Terms.equal(
        A, Terms.apply(IsSigned ? BV::ShiftRightSigned : BV::ShiftRight, Result,
                       B)));
  auto Widen = [&](Bits X) {
    return Terms.resize(X, A.Width + (Op == BV::Multiply ? A.Width : 1),
                        IsSigned);
  };
  return Terms.negate(
      Terms.equal(Widen(Result), Terms.apply(Op, Widen(A), Widen(B))));
}

/// A flag that is left out only keeps runs in that need not be considered.
Bits Operations::breaksFlags(const Instruction &I, Bits A, Bits B,
                             Bits Result) {
  Bits Broken = Terms.truth(false), Zero = Terms.number(APInt(A.Width, 0));
  auto BreaksIf = [&](Bits When) {
    Broken = Terms.apply(BV::Or, Broken, When);
  };
  auto BreaksUnless = [&](Bits X, Bits Y) {
    BreaksIf(Terms.negate(Terms.equal(X, Y)));
  };
  auto SignOf = [&](Bits X) { return Terms.extract(X, X.Width - 1, 1); };
  std::optional<BV::Operation> Op = operationFor(I.getOpcode());
  if (I.isShift())
    BreaksIf(
        compare(CmpInst::ICMP_UGE, B, Terms.number(APInt(B.Width, B.Width))));
  if (!I.hasPoisonGeneratingFlags() || (Op && !isCheap(*Op, A, B)))
    return Broken;
  for (bool IsSigned : {false, true})
    if (isa<OverflowingBinaryOperator, TruncInst>(I) &&
        (IsSigned ? I.hasNoSignedWrap() : I.hasNoUnsignedWrap()))
      Op ? BreaksIf(wraps(*Op, A, B, IsSigned))
         : BreaksUnless(A, Terms.resize(Result, A.Width, IsSigned));
  if (Op == BV::ShiftRight || Op == BV::ShiftRightSigned)
    BreaksUnless(A, Terms.apply(BV::ShiftLeft, Result, B));
  else if (Op == BV::DivideSigned || Op == BV::DivideUnsigned)
    BreaksUnless(A, Terms.apply(BV::Multiply, Result, B));
  else if (Op == BV::Or)
    BreaksUnless(Zero, Terms.apply(BV::And, A, B));
  else if (isa<ICmpInst>(I))
    BreaksUnless(SignOf(A), SignOf(B));
  else if (isa<ZExtInst>(I))
    BreaksIf(SignOf(A));
  return Broken;
}

std::optional<Bits> Operations::intrinsic(const CallBase &Call,
                                          ArrayRef<Bits> Arguments) {
  if (const auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call))
    return Terms.choose(
        compare(Extreme->getPredicate(), Arguments[0], Arguments[1]),
        Arguments[0], Arguments[1]);
  if (const auto *Checked = dyn_cast<WithOverflowInst>(&Call)) {
    std::optional<BV::Operation> Op = operationFor(Checked->getBinaryOp());
    if (!Op || !isCheap(*Op, Arguments[0], Arguments[1]) ||
        widthOf(Call.getType()) == ProveTuning::MaxWidth)
      return std::nullopt;
    return Terms.concatenate(
        wraps(*Op, Arguments[0], Arguments[1], Checked->isSigned()),
        Terms.apply(*Op, Arguments[0], Arguments[1]));
  }
  switch (Call.getIntrinsicID()) {
  case Intrinsic::abs: {
    Bits X = Arguments[0], Zero = Terms.number(APInt(X.Width, 0));
    return Terms.choose(Terms.apply(BV::LessSigned, X, Zero),
                        Terms.apply(BV::Subtract, Zero, X), X);
  }
  case Intrinsic::fshl: {
    // Switches are rotated by a constant to close their gaps.
    Bits X = Arguments[0], By = Arguments[2];
    if (!Terms.isNumber(By))
      return std::nullopt;
    return Terms.extract(Terms.concatenate(X, Arguments[1]),
                         X.Width - Terms.valueOf(By).urem(X.Width), X.Width);
  }
  case Intrinsic::cttz: {
    Bits X = Arguments[0], Result = Terms.number(APInt(X.Width, X.Width));
    for (unsigned Bit : reverse(seq(X.Width)))
      Result = Terms.choose(Terms.extract(X, Bit, 1),
                            Terms.number(APInt(X.Width, Bit)), Result);
    return Result;
  }
  case Intrinsic::ctpop: {
    Bits X = Arguments[0], Sum = Terms.number(APInt(X.Width, 0));
    for (unsigned Bit : seq(X.Width))
      Sum = Terms.apply(BV::Add, Sum,
                        Terms.resize(Terms.extract(X, Bit, 1), X.Width, false));
    return Sum;
  }
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
    return Arguments[0];
  default:
    return std::nullopt;
  }
}

Bits Operations::address(const GEPOperator &GEP, ArrayRef<Bits> Operands) {
  Bits Sum = Operands.front();
  auto Step = gep_type_begin(GEP);
  for (Bits Index : Operands.drop_front()) {
    auto Bytes = [&](TypeSize Size) {
      return Terms.number(APInt(Sum.Width, Size.getFixedValue(), false, true));
    };
    StructType *Record = Step.getStructTypeOrNull();
    Sum = Terms.apply(
        BV::Add, Sum,
        Record ? Bytes(Layout.getStructLayout(Record)->getElementOffset(
                     Terms.valueOf(Index).getZExtValue()))
               : Terms.apply(BV::Multiply, Terms.resize(Index, Sum.Width, true),
                             Bytes(Step.getSequentialElementStride(Layout))));
    ++Step;
  }
  return Sum;
}

std::optional<Bits> Operations::model(const User &Op, ArrayRef<Bits> Operands) {
  unsigned Opcode = Operator::getOpcode(&Op), Width = widthOf(Op.getType());
  if (Operands.empty() || Op.getType()->isVectorTy() ||
      Op.getOperand(0)->getType()->isVectorTy())
    return std::nullopt;
  if (std::optional<BV::Operation> Binary = operationFor(Opcode)) {
    if (!isCheap(*Binary, Operands[0], Operands[1]))
      return std::nullopt;
    return Terms.apply(*Binary, Operands[0], Operands[1]);
  }
  switch (Opcode) {
  case Instruction::BitCast:
  case Instruction::IntToPtr:
  case Instruction::PtrToInt:
  case Instruction::SExt:
  case Instruction::Trunc:
  case Instruction::ZExt:
    return Terms.resize(Operands[0], Width, Opcode == Instruction::SExt);
  case Instruction::ICmp:
    return compare(cast<CmpInst>(Op).getPredicate(), Operands[0], Operands[1]);
  case Instruction::FCmp:
    return compareFloats(cast<CmpInst>(Op).getPredicate(), Operands[0],
                         Operands[1]);
  case Instruction::GetElementPtr:
    if (cast<GEPOperator>(Op).getSourceElementType()->isScalableTy())
      return std::nullopt;
    return address(cast<GEPOperator>(Op), Operands);
  case Instruction::ExtractValue: {
    ArrayRef<unsigned> Indices = cast<ExtractValueInst>(Op).getIndices();
    if (Operands[0].Width == ProveTuning::MaxWidth || Indices.size() != 1)
      return std::nullopt;
    return Terms.extract(Operands[0],
                         Indices[0] ? Operands[0].Width - Width : 0, Width);
  }
  case Instruction::Call:
    return intrinsic(cast<CallBase>(Op), Operands);
  default:
    return std::nullopt;
  }
}

Symbol Operations::encode(const User &Op, ArrayRef<Symbol> Operands) {
  if (isa<FreezeInst>(Op))
    return defined(Operands[0].Value);
  if (isa<SelectInst>(Op) && Op.getOperand(0)->getType()->isIntegerTy()) {
    Bits If = Operands[0].Value;
    return {Terms.choose(If, Operands[1].Value, Operands[2].Value),
            Terms.choose(If, Operands[1].Poison, Operands[2].Poison)};
  }
  auto Values = map_to_vector<3>(Operands, std::mem_fn(&Symbol::Value));
  std::optional<Bits> Modelled = model(Op, Values);
  if (!Modelled)
    return defined(opaque(Op, Values, Op.getType()));

  Symbol Result = defined(*Modelled);
  if (const auto *I = dyn_cast<Instruction>(&Op);
      isa_and_present<BinaryOperator, CastInst, ICmpInst>(I))
    Result.Poison = breaksFlags(*I, Values.front(), Values.back(), *Modelled);
  // Any result of these is possible if one operand may be anything.
  bool KeepsUndef =
      is_contained({Instruction::Add, Instruction::Sub, Instruction::Xor},
                   Operator::getOpcode(&Op)) ||
      isa<TruncInst, ICmpInst>(Op);
  for (const Symbol &Operand : Operands) {
    Result.Poison = Terms.apply(BV::Or, Result.Poison, Operand.Poison);
    Result.IsUndef |= KeepsUndef && Operand.IsUndef;
  }
  return Result;
}

} // namespace flowkeep
