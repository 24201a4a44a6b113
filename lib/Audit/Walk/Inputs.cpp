#include "Audit/Walk/Inputs.h"
#include "Audit/Tuning.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DerivedTypes.h"

using namespace llvm;

namespace flowkeep {

WalkValue Inputs::get(Key Where, Type *Ty) {
  LazyValue *&Own = ByKey[{Where, Ty}];
  if (!Own)
    Own = add({nullptr, Ty});
  return Own;
}

uint64_t Inputs::objectNamed(StringRef Name, bool IsShared) {
  uint64_t &Object = Named[Name];
  if (!Object)
    Object = newObject(IsShared);
  return Object;
}

/// Null if \p V has its value.
static LazyValue *asOpen(WalkValue V) {
  auto *Lazy = dyn_cast_if_present<LazyValue *>(V);
  return Lazy && !Lazy->IsSettled ? Lazy : nullptr;
}

/// Inputs that are open count with the values that are being tried.
Constant *Chooser::valueOf(WalkValue V) const {
  auto *Lazy = dyn_cast_if_present<LazyValue *>(V);
  if (!Lazy)
    return dyn_cast_if_present<Constant *>(V);
  if (Lazy->IsSettled || !Lazy->Op)
    return Lazy->Result;
  SmallVector<Constant *, 3> Operands;
  for (WalkValue Operand : Lazy->Operands)
    Operands.push_back(valueOf(Operand));
  return Machine.evaluate(*Lazy->Op, Operands);
}

WalkValue Chooser::apply(const User &Op, ArrayRef<WalkValue> Operands) {
  unsigned Size = 1;
  for (WalkValue Operand : Operands)
    if (const LazyValue *Open = asOpen(Operand))
      Size += Open->Size;
  if (Size > 1 && Size <= WalkTuning::MaxExpression)
    return Given.add({&Op, Op.getType(), to_vector<2>(Operands), Size});
  SmallVector<Constant *, 3> Known;
  for (WalkValue Operand : Operands)
    Known.push_back(settle(Operand));
  return Machine.evaluate(Op, Known);
}

APInt Chooser::pickInteger(unsigned Width, ArrayRef<Constant *> Near) {
  auto Small = [&](uint64_t Limit) {
    return APInt(64, Random() % Limit).zextOrTrunc(Width);
  };
  auto OneOf = [&](ArrayRef<Constant *> Choices) {
    auto *C = Choices.empty()
                  ? nullptr
                  : dyn_cast<ConstantInt>(Choices[Random() % Choices.size()]);
    return C ? C->getValue().sextOrTrunc(Width) : Small(WalkTuning::Spread);
  };
  APInt Base = OneOf(Random() % 3 ? Near : Landmarks);
  // The last few undo an operation between the input and its comparison.
  switch (Random() % 12) {
  case 0:
    return Small(WalkTuning::Spread);
  case 1:
    return Small(UINT64_MAX);
  case 2:
  case 3:
  case 4:
    return Base + Small(WalkTuning::Spread);
  case 5:
    return Base - Small(WalkTuning::Spread);
  case 6:
    return Base - OneOf(Near);
  case 7:
    return Random() % 2 ? Base + OneOf(Near) : Base ^ OneOf(Near);
  case 8:
    return Random() % 2 ? Base * OneOf(Near) : Base.shl(OneOf(Near));
  default:
    return Base;
  }
}

Constant *Chooser::pickPointer(Type *Held, ArrayRef<Constant *> Near) {
  if (Random() % 4 == 0)
    return Constant::getNullValue(Held);
  auto *Other = Near.empty() || Random() % 2
                    ? nullptr
                    : dyn_cast<ConstantInt>(Near[Random() % Near.size()]);
  if (Other && Other->getType() == Held) {
    auto [Object, Offset] = Address::of(Other->getValue());
    if (!Object)
      return Other;
    // The end of an array may lie some elements after its start.
    if (Given.exists(Object) && Inputs::isShared(Object))
      return Address{Object, Offset + (Random() % 2 * WalkTuning::ElementBytes *
                                       (Random() % WalkTuning::Spread))}
          .as(Held);
  }
  return Address{Given.newObject(/*IsShared=*/true), 0}.as(Held);
}

Constant *Chooser::pick(Type *Ty, ArrayRef<Constant *> Near) {
  if (Ty->isPointerTy())
    return pickPointer(Machine.heldType(Ty), Near);
  if (Ty->isIntegerTy(1))
    return ConstantInt::getBool(Ty, Random() % 2);
  if (Ty->isIntegerTy())
    return ConstantInt::get(Ty, pickInteger(Ty->getIntegerBitWidth(), Near));
  if (Ty->isFloatingPointTy()) {
    Constant *Other = Near.empty() ? nullptr : Near[Random() % Near.size()];
    if (Other && Other->getType() == Ty && Random() % 3 == 0)
      return Other;
    double Size = std::ldexp(double(Random() % WalkTuning::Spread),
                             int(Random() % WalkTuning::Spread) - 3);
    return ConstantFP::get(Ty, Random() % 3 ? Size : -Size);
  }
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  auto *Record = dyn_cast<StructType>(Ty);
  if ((!Vector && !Record) || any_of(Ty->subtypes(), IsaPred<PointerType>))
    return nullptr;
  SmallVector<Constant *> Parts;
  for (unsigned Index :
       seq(Vector ? Vector->getNumElements() : Record->getNumElements()))
    Parts.push_back(pick(Ty->getContainedType(Vector ? 0 : Index), Near));
  if (is_contained(Parts, nullptr))
    return nullptr;
  return Vector ? ConstantVector::get(Parts)
                : ConstantStruct::get(Record, Parts);
}

Constant *Chooser::settle(WalkValue V, Test Wanted,
                          ArrayRef<Constant *> Hints) {
  LazyValue *Root = asOpen(V);
  if (!Root)
    return valueOf(V);
  SmallSetVector<LazyValue *, 8> Open;
  SmallVector<Constant *> Near(Hints);
  Open.insert(Root);
  for (size_t Next = 0; Next != Open.size(); ++Next)
    for (WalkValue Operand : Open[Next]->Operands)
      if (LazyValue *Inner = asOpen(Operand))
        Open.insert(Inner);
      else if (Constant *Known = valueOf(Operand); isDefined(Known))
        Near.push_back(Known);
  auto Free = to_vector(
      make_filter_range(Open, [](const LazyValue *Own) { return !Own->Op; }));

  SmallVector<Constant *> Best(Free.size());
  size_t NumKnown = Near.size();
  for (unsigned Try = 0; Try != WalkTuning::Tries && !Free.empty(); ++Try) {
    Near.truncate(NumKnown);
    for (LazyValue *Input : Free) {
      Input->Result = pick(Input->Ty, Near);
      if (Input->Result)
        Near.push_back(Input->Result);
    }
    Constant *Result = valueOf(Root);
    if (Try && !isDefined(Result))
      continue;
    transform(Free, Best.begin(), std::mem_fn(&LazyValue::Result));
    if (isDefined(Result) && (!Wanted || Wanted(*Result)))
      break;
  }
  for (auto [Input, Chosen] : zip(Free, Best))
    std::tie(Input->Result, Input->IsSettled) = std::pair(Chosen, true);
  Root->Result = valueOf(Root);
  Root->IsSettled = true;
  return Root->Result;
}

} // namespace flowkeep
