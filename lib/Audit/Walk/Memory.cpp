#include "Audit/Walk/Memory.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/GlobalVariable.h"

using namespace llvm;

namespace flowkeep {

Constant *Memory::addressOf(Constant &Symbol, bool IsShared) {
  uint64_t Number = Symbol.hasName()
                        ? Given.objectNamed(Symbol.getName(), IsShared)
                        : Given.newObject(IsShared);
  Object &Own = objectAt(Number);
  if (auto *Variable = dyn_cast<GlobalVariable>(&Symbol)) {
    Own.Variable = Variable;
    if (Variable->hasInitializer()) {
      Own.Size = Machine.Layout.getTypeAllocSize(Variable->getValueType());
      Own.Rest = IsShared ? Object::Input : Object::Initial;
    }
  }
  Constant *Pointer = Address{Number, 0}.as(Machine.heldType(Symbol.getType()));
  Symbols[Pointer] = Pointer ? &Symbol : nullptr;
  return Pointer;
}

Constant *Memory::valueOf(Constant &C) {
  Type *Held = Machine.heldType(C.getType());
  if (isa<ConstantPointerNull>(C))
    return Constant::getNullValue(Held);
  if (isa<UndefValue>(C))
    return isa<PoisonValue>(C) ? PoisonValue::get(Held) : UndefValue::get(Held);
  if (isa<ConstantData>(C))
    return &C;
  if (auto Found = Known.find(&C); Found != Known.end())
    return Found->second;

  Constant *Result = nullptr;
  if (auto *Alias = dyn_cast<GlobalAlias>(&C)) {
    Result = valueOf(*Alias->getAliasee());
  } else if (auto *Global = dyn_cast<GlobalValue>(&C)) {
    auto *Variable = dyn_cast<GlobalVariable>(Global);
    bool IsShared = Variable && !Variable->isConstant() &&
                    !Variable->hasLocalLinkage() &&
                    !(WholeProgram && Variable->hasInitializer());
    Result = addressOf(C, IsShared);
  } else if (isa<BlockAddress>(C)) {
    Result = addressOf(C, /*IsShared=*/false);
  } else if (isa<ConstantExpr>(C)) {
    SmallVector<Constant *, 3> Operands;
    for (Value *Operand : C.operands())
      Operands.push_back(valueOf(*cast<Constant>(Operand)));
    Result = Machine.evaluate(C, Operands);
  } else if (C.isManifestConstant()) {
    Result = &C;
  }
  return Known[&C] = Result;
}

Memory::Object &Memory::objectAt(uint64_t Number) {
  auto [Entry, IsNew] = Objects.try_emplace(Number);
  Object &Own = Entry->second;
  if (IsNew)
    Own.Owner = Number;
  if (Inputs::isShared(Number) && Own.Epoch < SharedEpoch) {
    Own.Stored.clear();
    Own.Rest = Object::Input;
    std::tie(Own.Epoch, Own.Owner) = std::pair(SharedEpoch, Number);
  }
  return Own;
}

Address Memory::allocate(uint64_t Size, bool Zeroed) {
  uint64_t Number = Given.newObject(/*IsShared=*/false);
  Object &Own = objectAt(Number);
  Own.Rest = Zeroed ? Object::Zero : Object::Undefined;
  Own.Size = Size;
  Own.IsOwn = true;
  return {Number, 0};
}

std::optional<Address> Memory::locate(WalkValue Pointer, uint64_t Size,
                                      Align Alignment, bool ToWrite) {
  auto Fits = [&](const Constant &C) {
    auto [Number, Offset] = Address::of(C.getUniqueInteger());
    if (!Given.exists(Number) || !isAligned(Alignment, Offset))
      return false;
    const Object &In = objectAt(Number);
    return Size <= In.Size && Offset <= In.Size - Size &&
           !(ToWrite && In.Variable && In.Variable->isConstant());
  };
  Constant *Chosen = Choices.settle(Pointer, Fits);
  if (!isDefined(Chosen) || !Fits(*Chosen))
    return std::nullopt;
  return Address::of(Chosen->getUniqueInteger());
}

const Byte *Memory::find(const Object &In, uint64_t Offset) const {
  if (auto Found = In.Stored.find(Offset); Found != In.Stored.end())
    return &Found->second;
  auto Found = In.Rest == Object::Input
                   ? Given.Bytes.find({In.Epoch, In.Owner, Offset})
                   : Given.Bytes.end();
  return Found == Given.Bytes.end() ? nullptr : &Found->second;
}

WalkValue Memory::loadUnwritten(Object &In, uint64_t Offset, Type *Ty) {
  switch (In.Rest) {
  case Object::Input: {
    LazyValue *New = Given.add({nullptr, Ty});
    for (unsigned Index : seq(sizeOf(Ty)))
      Given.Bytes[{In.Epoch, In.Owner, Offset + Index}] = {New, Index,
                                                           sizeOf(Ty)};
    return New;
  }
  case Object::Initial: {
    Constant *Part = ConstantFoldLoadFromConst(
        In.Variable->getInitializer(), Ty,
        APInt(Machine.Layout.getIndexTypeSizeInBits(In.Variable->getType()),
              Offset),
        Machine.Layout);
    return Part ? valueOf(*Part) : nullptr;
  }
  case Object::Undefined:
    return valueOf(*UndefValue::get(Ty));
  case Object::Zero:
    return valueOf(*Constant::getNullValue(Ty));
  case Object::Obscure:
    break;
  }
  return {};
}

/// Puts together the bytes of several values.
Constant *Memory::loadBits(Address At, IntegerType *Ty) {
  Object &In = objectAt(At.Object);
  unsigned Size = sizeOf(Ty);
  auto Shift = [&](unsigned Index, unsigned Of) {
    return 8 * (Machine.Layout.isBigEndian() ? Of - 1 - Index : Index);
  };
  APInt Bits(8 * Size, 0);
  for (unsigned Index : seq(Size)) {
    const Byte *Found = find(In, At.Offset + Index);
    Byte Own =
        Found ? *Found
              : Byte{loadUnwritten(In, At.Offset + Index, Machine.ByteType), 0,
                     1};
    Constant *Whole = Choices.settle(Own.Whole);
    auto *Number = dyn_cast_or_null<ConstantInt>(
        Whole ? ConstantFoldLoadFromConst(Whole, Machine.ByteType,
                                          APInt(64, Own.Index), Machine.Layout)
              : nullptr);
    if (!Number)
      return nullptr;
    Bits.insertBits(Number->getValue(), Shift(Index, Size));
  }
  return ConstantInt::get(Ty, Bits.trunc(Ty->getBitWidth()));
}

WalkValue Memory::load(Address At, Type *Ty) {
  Object &In = objectAt(At.Object);
  unsigned Size = sizeOf(Ty);
  const Byte *First = find(In, At.Offset);
  bool IsOnePiece = all_of(seq(Size), [&](unsigned Index) {
    const Byte *Own = find(In, At.Offset + Index);
    return First ? Own && Own->Whole == First->Whole && Own->Index == Index &&
                       Own->Size == Size
                 : !Own;
  });
  if (IsOnePiece && !First)
    return loadUnwritten(In, At.Offset, Ty);
  Type *Held = Machine.heldType(Ty);
  if (IsOnePiece && First->Whole) {
    auto *Lazy = dyn_cast<LazyValue *>(First->Whole);
    if (Held == (Lazy ? Machine.heldType(Lazy->Ty)
                      : cast<Constant *>(First->Whole)->getType()))
      return First->Whole;
  }
  TypeSize Width = Held->getPrimitiveSizeInBits();
  Constant *Bits = Width.isFixed() && Width.isNonZero()
                       ? loadBits(At, IntegerType::get(Ty->getContext(), Width))
                       : nullptr;
  return Bits ? ConstantFoldCastOperand(Instruction::BitCast, Bits, Held,
                                        Machine.Layout)
              : nullptr;
}

void Memory::store(Address At, Type *Ty, WalkValue V) {
  Object &In = objectAt(At.Object);
  unsigned Size = sizeOf(Ty);
  for (unsigned Index : seq(Size))
    In.Stored[At.Offset + Index] = {V, Index, Size};
}

void Memory::copy(Address To, Address From, uint64_t Size) {
  Object &Source = objectAt(From.Object);
  SmallVector<Byte> Bytes;
  for (uint64_t Offset : seq(From.Offset, From.Offset + Size))
    if (const Byte *Own = find(Source, Offset))
      Bytes.push_back(*Own);
    else
      Bytes.push_back({loadUnwritten(Source, Offset, Machine.ByteType), 0, 1});
  for (auto [Index, Own] : enumerate(Bytes))
    objectAt(To.Object).Stored[To.Offset + Index] = Own;
}

void Memory::startEpoch(bool WritesShared) {
  ++Epoch;
  if (WritesShared)
    SharedEpoch = Epoch;
}

Memory::Object *Memory::writableAt(WalkValue Pointer) {
  Constant *Chosen = Choices.settle(Pointer);
  uint64_t Number =
      isDefined(Chosen) ? Address::of(Chosen->getUniqueInteger()).Object : 0;
  Object *Own = Given.exists(Number) ? &objectAt(Number) : nullptr;
  return Own && !(Own->Variable && Own->Variable->isConstant()) ? Own : nullptr;
}

void Memory::overwrite(WalkValue Pointer, unsigned Index) {
  // A pointer that is still open points to nothing that the run has seen.
  if (auto *Lazy = dyn_cast_if_present<LazyValue *>(Pointer);
      Lazy && !Lazy->Op && !Lazy->IsSettled)
    return;
  if (Object *Own = writableAt(Pointer);
      Own && (Own->IsOwn || Own->Rest == Object::Initial)) {
    Own->Stored.clear();
    Own->Rest = Object::Input;
    std::tie(Own->Epoch, Own->Owner) = std::pair(Epoch, ~uint64_t(Index + 2));
  }
}

void Memory::obscure(WalkValue Pointer) {
  if (Object *Own = writableAt(Pointer)) {
    Own->Stored.clear();
    Own->Rest = Object::Obscure;
  }
}

} // namespace flowkeep
