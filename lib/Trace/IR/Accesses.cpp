#include "Trace/IR/Accesses.h"
#include "flowkeep/Trace.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace flowkeep {

bool leavesSequence(const Instruction &I) {
  return I.isTerminator() ||
         (isa<CallBase>(I) && !(isa<IntrinsicInst>(I) &&
                                (I.willReturn() || isa<AnyMemIntrinsic>(I))));
}

Instruction *recordingPoint(Instruction &I) {
  return leavesSequence(I) ? &I : I.getNextNode();
}

namespace {

class Describer {
public:
  Describer(Instruction &Point, bool WithValues)
      : Builder(&Point), Layout(Point.getDataLayout()), WithValues(WithValues) {
  }

  void describe(Instruction &I) {
    unsigned Kind = I.isAtomic() ? FlowKeepAtomic : FlowKeepPlain;
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      addValue(Kind, Read, Load->getPointerOperand(), Load);
    } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
      addValue(Kind, Write, Store->getPointerOperand(),
               Store->getValueOperand());
    } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
      Value *New = Update->getValOperand();
      addValue(Kind, Read, Update->getPointerOperand(), Update);
      addValue(Kind, Write, Update->getPointerOperand(),
               WithValues ? buildAtomicRMWValue(Update->getOperation(), Builder,
                                                Update, New)
                          : New);
    } else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I)) {
      addValue(Kind, Read, Swap->getPointerOperand(),
               Builder.CreateExtractValue(Swap, 0));
      addValue(Kind, Write, Swap->getPointerOperand(), Swap->getNewValOperand())
          .Condition = Builder.CreateExtractValue(Swap, 1);
    } else if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I)) {
      describeIntrinsic(*Intrinsic);
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      describeCall(*Call);
    } else if (isa<VAArgInst>(I)) {
      addUnrecorded();
    }
  }

  SmallVector<IRAccess, 2> Found;

private:
  static constexpr bool Read = false, Write = true;
  static constexpr unsigned MaxValueBytes = 64;

  IRAccess &addUnrecorded() {
    return Found.emplace_back(IRAccess{FlowKeepUnrecorded});
  }

  /// Into a base and an offset. LLVM's utility follows a chain to its end,
  /// which is quadratic if each link is accessed.
  std::pair<Value *, int32_t> split(Value *Address, uint64_t Further) const {
    constexpr unsigned MaxLinks = 32;
    APInt Offset(Layout.getIndexTypeSizeInBits(Address->getType()), Further);
    for (unsigned Link = 0; Link < MaxLinks; ++Link) {
      auto *Step = dyn_cast<GEPOperator>(Address);
      APInt Sum = Offset;
      if (!Step || !Step->accumulateConstantOffset(Layout, Sum) ||
          !Sum.isSignedIntN(32))
        break;
      Address = Step->getPointerOperand();
      Offset = Sum;
    }
    return {Address, Offset.getSExtValue()};
  }

  IRAccess &add(unsigned Kind, bool IsWrite, Value *Address, TypeSize Size,
                uint64_t Further = 0) {
    if (Address->getType()->getPointerAddressSpace() ||
        Address->isSwiftError() || Size.isScalable() ||
        !isUInt<32>(Size.getFixedValue()))
      return addUnrecorded();
    auto [Base, Offset] = split(Address, Further);
    return Found.emplace_back(
        IRAccess{Kind, IsWrite, Base, Offset, uint32_t(Size.getFixedValue())});
  }

  IRAccess &addValue(unsigned Kind, bool IsWrite, Value *Address, Value *Data,
                     uint64_t Further = 0) {
    Type *Ty = Data->getType();
    IRAccess &Access =
        add(Kind, IsWrite, Address, Layout.getTypeStoreSize(Ty), Further);
    if (!WithValues || !Access.Base || Access.Size > MaxValueBytes ||
        !(Ty->isIntOrIntVectorTy() || Ty->isFPOrFPVectorTy() ||
          Ty->isPtrOrPtrVectorTy()))
      return Access;
    if (Ty->isPtrOrPtrVectorTy())
      Data = Builder.CreatePtrToInt(Data, Layout.getIntPtrType(Ty));
    unsigned Bits = Layout.getTypeSizeInBits(Ty).getFixedValue();
    Data = Builder.CreateBitCast(Builder.CreateFreeze(Data),
                                 Builder.getIntNTy(Bits));
    for (unsigned Shift = 0; Shift < Bits; Shift += 64)
      Access.Words.push_back(Builder.CreateZExtOrTrunc(
          Shift ? Builder.CreateLShr(Data, Shift) : Data,
          Builder.getInt64Ty()));
    return Access;
  }

  void addBulk(bool IsWrite, Value *Address, Value *Length,
               unsigned Kind = FlowKeepBulk) {
    auto *Known = dyn_cast<ConstantInt>(Length);
    if (Known && Known->isZero())
      return;
    if (Known && Known->getValue().isIntN(32))
      add(Kind, IsWrite, Address, TypeSize::getFixed(Known->getZExtValue()));
    else if (IRAccess &Access =
                 add(Kind, IsWrite, Address, TypeSize::getZero());
             Access.Base)
      Access.Length = Length;
  }

  /// \p Address is a vector too, in a gather or a scatter.
  void addLanes(bool IsWrite, Value *Address, Value *Mask, Value *Data) {
    auto *Ty = dyn_cast<FixedVectorType>(Data->getType());
    if (!Ty || !Layout.typeSizeEqualsStoreSize(Ty->getElementType())) {
      addUnrecorded();
      return;
    }
    unsigned NumLanes = Ty->getNumElements();
    uint64_t Step = Layout.getTypeStoreSize(Ty->getElementType());
    Value *Bits = Builder.CreateBitCast(Mask, Builder.getIntNTy(NumLanes));
    Value *Word = Bits;
    for (unsigned Lane : seq(NumLanes)) {
      if (Lane && Lane % 64 == 0)
        Word = Builder.CreateLShr(Bits, Lane);
      Value *Own = WithValues ? Builder.CreateExtractElement(Data, Lane)
                              : PoisonValue::get(Ty->getElementType());
      IRAccess &Access =
          Address->getType()->isVectorTy()
              ? addValue(FlowKeepLane, IsWrite,
                         Builder.CreateExtractElement(Address, Lane), Own)
              : addValue(FlowKeepLane, IsWrite, Address, Own, Lane * Step);
      Access.Condition = Word;
      Access.ConditionBit = Lane % 64;
    }
  }

  /// The chosen lanes lie side by side in memory.
  void addPackedLanes(bool IsWrite, Value *Address, Value *Mask, Type *Data) {
    auto *Ty = dyn_cast<FixedVectorType>(Data);
    if (!Ty) {
      addUnrecorded();
      return;
    }
    Value *Chosen = Builder.CreateUnaryIntrinsic(
        Intrinsic::ctpop,
        Builder.CreateBitCast(Mask, Builder.getIntNTy(Ty->getNumElements())));
    addBulk(
        IsWrite, Address,
        Builder.CreateMul(
            Builder.CreateZExtOrTrunc(Chosen, Builder.getInt64Ty()),
            Builder.getInt64(Layout.getTypeAllocSize(Ty->getElementType()))),
        FlowKeepLane);
  }

  void describeIntrinsic(IntrinsicInst &Call) {
    auto Arg = [&](unsigned Index) { return Call.getArgOperand(Index); };
    if (auto *Bulk = dyn_cast<AnyMemIntrinsic>(&Call)) {
      if (auto *Copy = dyn_cast<AnyMemTransferInst>(Bulk))
        addBulk(Read, Copy->getRawSource(), Bulk->getLength());
      return addBulk(Write, Bulk->getRawDest(), Bulk->getLength());
    }
    switch (Call.getIntrinsicID()) {
    case Intrinsic::masked_load:
    case Intrinsic::masked_gather:
      return addLanes(Read, Arg(0), Arg(1), &Call);
    case Intrinsic::masked_store:
    case Intrinsic::masked_scatter:
      return addLanes(Write, Arg(1), Arg(2), Arg(0));
    case Intrinsic::masked_expandload:
      return addPackedLanes(Read, Arg(0), Arg(1), Call.getType());
    case Intrinsic::masked_compressstore:
      return addPackedLanes(Write, Arg(1), Arg(2), Arg(0)->getType());
    case Intrinsic::load_relative:
      return addBulk(Read, Builder.CreatePtrAdd(Arg(0), Arg(1)),
                     Builder.getInt64(4));
    case Intrinsic::launder_invariant_group:
    case Intrinsic::prefetch:
    case Intrinsic::stackrestore:
    case Intrinsic::vaend:
      return;
    default:
      if (Call.mayReadOrWriteMemory() && !Call.isAssumeLikeIntrinsic() &&
          any_of(Call.args(), [](Value *Operand) {
            return Operand->getType()->isPtrOrPtrVectorTy();
          }))
        addUnrecorded();
    }
  }

  void describeCall(CallBase &Call) {
    if (auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
        Asm && !Asm->getAsmString().empty())
      addUnrecorded();
    for (unsigned Index : seq(Call.arg_size()))
      if (Call.isByValArgument(Index))
        add(FlowKeepBulk, Read, Call.getArgOperand(Index),
            Layout.getTypeAllocSize(Call.getParamByValType(Index)));
  }

  IRBuilder<> Builder;
  const DataLayout &Layout;
  bool WithValues;
};

} // namespace

SmallVector<IRAccess, 2> accessesOf(Instruction &I, Instruction &Point,
                                    bool WithValues) {
  Describer Accesses(Point, WithValues);
  Accesses.describe(I);
  return std::move(Accesses.Found);
}

} // namespace flowkeep
