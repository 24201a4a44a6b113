#include "Profile/PathFacts.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace flowkeep {

using TermId = PathFacts::TermId;

/// Opcodes of terms that are no instruction's.
enum : unsigned { Leaf = Instruction::OtherOpsEnd, Literal };
/// Phis chain terms along a whole path, and this much of a chain is looked at.
constexpr unsigned MaxDepth = 8;

TermId PathFacts::intern(unsigned Opcode, uint64_t Detail, Type *Type,
                         ArrayRef<TermId> Operands) {
  SmallVector<TermId, 3> Own(Operands);
  auto [Known, IsNew] =
      Numbers.try_emplace({Opcode, Detail, Type, Own}, Terms.size());
  if (IsNew)
    Terms.push_back({Opcode, Detail, Type, Own});
  return Known->second;
}

TermId PathFacts::leaf(uint64_t Identity, Type *Type) {
  return intern(Leaf, Identity, Type, {});
}

TermId PathFacts::constant(ConstantInt *Value) {
  TermId Id =
      intern(Literal, reinterpret_cast<uintptr_t>(Value), Value->getType(), {});
  Terms[Id].Value = Value;
  return Id;
}

TermId PathFacts::apply(const Decisions::Node &N, ArrayRef<TermId> Operands) {
  if (N.Constant)
    return constant(N.Constant);
  // To branch on poison is undefined, so no fact is about it.
  if (N.Opcode == Instruction::Freeze)
    return Operands[0];
  if (N.Opcode == Instruction::Select)
    if (ConstantInt *Chooses = valueOf(Operands[0]))
      return Operands[Chooses->isOne() ? 1 : 2];
  // A comparison and its inverse have one term, and a negation.
  if (auto Predicate = CmpInst::Predicate(N.Predicate);
      is_contained({Instruction::ICmp, Instruction::FCmp}, N.Opcode) &&
      N.Type->isIntegerTy(1) &&
      CmpInst::getInversePredicate(Predicate) < Predicate)
    return intern(Instruction::Xor, 0, N.Type,
                  {intern(N.Opcode, CmpInst::getInversePredicate(Predicate),
                          N.Type, Operands),
                   constant(ConstantInt::getTrue(N.Type->getContext()))});
  return intern(N.Opcode, N.Predicate, N.Type, Operands);
}

void PathFacts::assume(TermId Id, ConstantInt *Value, unsigned Depth) {
  Term &T = Terms[Id];
  if (T.Value || Depth == MaxDepth)
    return;
  T.Value = Value;
  if (!T.Type->isIntegerTy(1) || T.Operands.size() < 2)
    return;
  bool IsTrue = Value->isOne();
  TermId Left = T.Operands[0], Right = T.Operands[1];
  ConstantInt *Other = valueOf(Right);
  if (T.Opcode == (IsTrue ? Instruction::And : Instruction::Or)) {
    assume(Left, Value, Depth + 1);
    assume(Right, Value, Depth + 1);
  } else if (T.Opcode == Instruction::Xor && Other) {
    assume(Left, ConstantInt::getBool(Value->getContext(), Other != Value),
           Depth + 1);
  } else if (T.Opcode == Instruction::Select) {
    // This is how `&&` and `||` are written.
    ConstantInt *Fixed = valueOf(T.Operands[IsTrue ? 2 : 1]);
    if (Fixed && Fixed != Value) {
      assume(Left, Value, Depth + 1);
      assume(T.Operands[IsTrue ? 1 : 2], Value, Depth + 1);
    }
  } else if (T.Opcode == Instruction::ICmp && T.Detail == CmpInst::ICMP_EQ &&
             Other) {
    if (IsTrue)
      assume(Left, Other, Depth + 1);
    else
      Terms[Left].Excluded.push_back(Other);
  }
}

/// A test for a range of values fails if each of them is excluded.
ConstantInt *PathFacts::compareByExclusion(const Term &Compare) {
  ConstantInt *Limit = valueOf(Compare.Operands[1], MaxDepth - 1);
  if (!Limit)
    return nullptr;
  ConstantRange Passing = ConstantRange::makeExactICmpRegion(
      CmpInst::Predicate(Compare.Detail), Limit->getValue());
  const Term *Tested = &Terms[Compare.Operands[0]];
  if (Tested->Excluded.empty() &&
      is_contained({Instruction::Add, Instruction::Sub}, Tested->Opcode))
    if (ConstantInt *Step = Terms[Tested->Operands[1]].Value) {
      Passing = Passing.subtract(Tested->Opcode == Instruction::Add
                                     ? Step->getValue()
                                     : -Step->getValue());
      Tested = &Terms[Tested->Operands[0]];
    }
  SmallPtrSet<ConstantInt *, 8> Excluded(from_range, Tested->Excluded);
  for (bool Passes : {true, false}) {
    ConstantRange Others = Passes ? Passing.inverse() : Passing;
    if (!Others.isSizeLargerThan(count_if(Excluded, [&](ConstantInt *Value) {
          return Others.contains(Value->getValue());
        })))
      return ConstantInt::getBool(Limit->getContext(), Passes);
  }
  return nullptr;
}

ConstantInt *PathFacts::valueOf(TermId Id, unsigned Depth) {
  const Term &T = Terms[Id];
  if (T.Value || T.Operands.empty() || !T.Type->isIntegerTy() ||
      Depth == MaxDepth)
    return T.Value;
  SmallVector<ConstantInt *, 3> Known;
  for (TermId Operand : T.Operands)
    Known.push_back(valueOf(Operand, Depth + 1));
  if (T.Opcode == Instruction::Select) {
    if (Known[0])
      return Known[Known[0]->isOne() ? 1 : 2];
    return Known[1] == Known[2] ? Known[1] : nullptr;
  }
  for (ConstantInt *Own : Known)
    if (Own && (T.Opcode == Instruction::And
                    ? Own->isZero()
                    : T.Opcode == Instruction::Or && Own->isMinusOne()))
      return Own;
  if (is_contained(Known, nullptr))
    return T.Opcode == Instruction::ICmp ? compareByExclusion(T) : nullptr;
  Constant *Folded = nullptr;
  if (T.Opcode == Instruction::ICmp)
    Folded = ConstantFoldCompareInstruction(CmpInst::Predicate(T.Detail),
                                            Known[0], Known[1]);
  else if (Instruction::isCast(T.Opcode))
    Folded = ConstantFoldCastInstruction(T.Opcode, Known[0], T.Type);
  else
    Folded = ConstantFoldBinaryInstruction(T.Opcode, Known[0], Known[1]);
  return dyn_cast_if_present<ConstantInt>(Folded);
}

void PathFacts::assumeTaken(const Decisions::Block &B, TermId Condition,
                            unsigned Index) {
  if (B.Opcode == Instruction::Br)
    assume(Condition,
           ConstantInt::getBool(Terms[Condition].Type->getContext(), !Index));
  else if (Index)
    assume(Condition, B.Cases[Index - 1]);
  else
    append_range(Terms[Condition].Excluded, B.Cases);
}

std::optional<unsigned> PathFacts::decide(const Decisions::Block &B,
                                          TermId Condition) {
  ConstantInt *Value = valueOf(Condition);
  if (Value && B.Opcode == Instruction::Br)
    return Value->isZero();
  if (Value) {
    const auto *Case = find(B.Cases, Value);
    return Case == B.Cases.end() ? 0 : 1 + (Case - B.Cases.begin());
  }
  SmallPtrSet<ConstantInt *, 8> Excluded(from_range, Terms[Condition].Excluded);
  if (B.Opcode == Instruction::Switch &&
      all_of(B.Cases, [&](ConstantInt *Own) { return Excluded.contains(Own); }))
    return 0;
  return std::nullopt;
}

} // namespace flowkeep
