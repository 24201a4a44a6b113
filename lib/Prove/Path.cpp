#include "Prove/Path.h"
#include "Profile/Sites.h"
#include "Prove/Origins.h"
#include "Prove/Tuning.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace flowkeep {

using BV = BitVectors;

bool Input::decide(Bits Truth) {
  BitVectors &Terms = Meaning.Terms;
  bool Holds = Terms.valueOf(Truth).isOne();
  if (!Terms.isNumber(Truth))
    Conditions.push_back(Holds ? Truth : Terms.negate(Truth));
  return Holds;
}

/// A value that is returned counts as an event too.
static bool isObserved(const Instruction &I, const Version &Code) {
  return Code.isEvent(I) || (isa<ReturnInst>(I) && I.getNumOperands());
}

/// The type of a version of memory.
static Type *memoryType(const Value &Any) {
  return Type::getIntNTy(Any.getContext(), Path::MemoryWidth);
}

Path::Path(Version &Code, bool IsOld, Input &Shared,
           DenseMap<const Value *, Symbol> Known)
    : Code(Code), IsOld(IsOld), Shared(Shared), Meaning(Shared.Meaning),
      Terms(Meaning.Terms), Values(std::move(Known)),
      FirstMemory(Values.contains(&Code.F) ? Values[&Code.F].Value
                                           : fresh("memory", MemoryWidth)) {}

Bits Path::fresh(const Twine &Kind, unsigned Width) {
  Meaning.IsExact = false;
  return Terms.unknown((IsOld ? "old " : "new ") + Kind, Width);
}

SmallVector<Symbol, 4> Path::operandsOf(const User &Op) {
  SmallVector<Symbol, 4> Operands;
  const auto *Call = dyn_cast<CallBase>(&Op);
  for (const Value *Operand : Call ? Call->args() : Op.operands())
    Operands.push_back(valueOf(*Operand));
  if (Call && !Call->getCalledFunction())
    Operands.push_back(valueOf(*Call->getCalledOperand()));
  return Operands;
}

Symbol Path::compute(const User &Op) {
  return Meaning.encode(Op, operandsOf(Op));
}

Symbol Path::valueOf(const Constant &C) {
  unsigned Width = Meaning.widthOf(C.getType());
  if (isa<UndefValue>(C))
    return {fresh("undef " + Twine(NumFresh++), Width),
            Terms.truth(isa<PoisonValue>(C)), /*IsUndef=*/true};
  if (C.isNullValue())
    return Meaning.defined(Terms.number(APInt(Width, 0)));
  if (C.getType()->isIntegerTy() && isa<ConstantInt>(C))
    return Meaning.defined(Terms.number(C.getUniqueInteger()));
  if (C.getType()->isFloatingPointTy() && isa<ConstantFP>(C))
    return Meaning.defined(
        Terms.number(cast<ConstantFP>(C).getValue().bitcastToAPInt()));
  if (isa<ConstantExpr>(C))
    return compute(C);
  std::string Text;
  raw_string_ostream OS(Text);
  C.printAsOperand(OS);
  Bits Own = Terms.unknown(Text, Width);
  if (const auto *Global = dyn_cast<GlobalObject>(&C);
      Global && !Global->hasExternalWeakLinkage() && !Global->getAddressSpace())
    Own = Terms.choose(Terms.equal(Own, Terms.number(APInt(Width, 0))),
                       Terms.number(APInt::getSignMask(Width)), Own);
  return Meaning.defined(Own);
}

Symbol Path::valueOf(const Value &V) {
  if (const auto *C = dyn_cast<Constant>(&V))
    return valueOf(*C);
  if (auto Found = Values.find(&V); Found != Values.end())
    return Found->second;
  // It was defined before the segment, and SSA form guarantees that its
  // operands have not been defined again since.
  unsigned Width = Meaning.widthOf(V.getType());
  Symbol Own;
  if (isPure(V))
    Own = compute(cast<User>(V));
  else if (const auto *A = dyn_cast<Argument>(&V))
    Own = Meaning.defined(
        Terms.unknown("argument " + Twine(A->getArgNo()), Width));
  else
    Own = Meaning.defined(fresh("value " + Twine(Code.numberOf(V)), Width));
  return Values[&V] = Own;
}

Bits Path::leadsTo(const Instruction &Terminator, unsigned Successor) {
  Bits Operand = valueOf(*Terminator.getOperand(0)).Value;
  const auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  if (!Switch)
    return Successor ? Terms.negate(Operand) : Operand;
  auto Matches = [&](auto Case) {
    return Terms.equal(Operand, Terms.number(Case.getCaseValue()->getValue()));
  };
  if (Successor)
    return Matches(*(Switch->case_begin() + (Successor - 1)));
  Bits Any = Terms.truth(false);
  for (auto Case : Switch->cases())
    Any = Terms.apply(BV::Or, Any, Matches(Case));
  return Terms.negate(Any);
}

SmallVector<Bits> Path::factsAt(const Instruction &Cut) {
  SmallVector<Bits> Facts;
  for (const DomTreeNode *Node = Code.Dominators[Cut.getParent()];
       Node->getIDom(); Node = Node->getIDom()) {
    const BasicBlock *From = Node->getIDom()->getBlock(),
                     *To = Node->getBlock();
    const Instruction &Branch = From->back();
    if (!isa<BranchInst, SwitchInst>(Branch) || Branch.getNumSuccessors() < 2 ||
        count(successors(From), To) != 1 ||
        !Code.Dominators.dominates(BasicBlockEdge(From, To), To))
      continue;
    Facts.push_back(leadsTo(Branch, GetSuccessorNumber(From, To)));
    if (IsOld)
      Facts.push_back(Terms.negate(valueOf(*Branch.getOperand(0)).Poison));
  }
  return Facts;
}

Symbol Path::load(const LoadInst &Load) {
  const DataLayout &Layout = Load.getDataLayout();
  if (auto *Fixed = dyn_cast<Constant>(Load.getOperand(0)))
    if (Constant *Content =
            ConstantFoldLoadFromConstPtr(Fixed, Load.getType(), Layout))
      return valueOf(*Content);
  Bits Pointer = valueOf(*Load.getPointerOperand()).Value;
  unsigned Width = Meaning.widthOf(Load.getType());
  auto ReadIn = [&](Bits Memory) {
    return Meaning.defined(
        Width == ProveTuning::MaxWidth || Load.getType()->isStructTy()
            ? Meaning.opaque(Load, {Memory, Pointer}, Load.getType())
            : Terms.unknown("load", Width, {Memory, Pointer}));
  };
  auto SizeOf = [&](const Instruction &Access) {
    return Terms.number(APInt(
        Pointer.Width,
        Layout.getTypeStoreSize(getLoadStoreType(&Access)).getKnownMinValue(),
        false, true));
  };

  MemoryLocation Where = MemoryLocation::get(&Load);
  Symbol Result = ReadIn(FirstMemory);
  for (const Write &W : Writes) {
    if (!isModSet(Code.Aliases.getModRefInfo(W.At, Where)))
      continue;
    Symbol Later = ReadIn(W.MemoryAfter);
    Meaning.IsExact &= Code.isEvent(*W.At) || Pointer == W.Pointer;
    if (W.Pointer.Width == Pointer.Width &&
        std::max(Width, W.Stored.Value.Width) < ProveTuning::MaxWidth) {
      auto Reaches = [&](Bits From, Bits To, const Instruction &Access) {
        return Terms.apply(BV::LessUnsigned,
                           Terms.apply(BV::Subtract, To, From), SizeOf(Access));
      };
      Later.Value =
          Terms.choose(Terms.apply(BV::Or, Reaches(Pointer, W.Pointer, Load),
                                   Reaches(W.Pointer, Pointer, *W.At)),
                       Later.Value, Result.Value);
      if (W.Stored.Value.Width == Width && Pointer == W.Pointer)
        Later = W.Stored;
      else if (W.Stored.Value.Width == Width)
        Later.Value = Terms.choose(Terms.equal(Pointer, W.Pointer),
                                   W.Stored.Value, Later.Value);
    }
    Result = Later;
  }
  return Result;
}

/// The new version computes as a machine does, so only the old can fail this.
bool Path::isDefined(const Symbol &S) {
  return !IsOld || (!S.IsUndef && !Shared.decide(S.Poison));
}

bool Path::checkOperands(const Instruction &I) {
  auto IsNonZero = [&](const Value *V) {
    Symbol S = valueOf(*V);
    return isDefined(S) && !Shared.decide(Terms.equal(
                               S.Value, Terms.number(APInt(S.Value.Width, 0))));
  };
  if (!IsOld)
    return true;
  if (isa<AssumeInst>(I))
    return IsNonZero(I.getOperand(0));
  if (I.isIntDivRem() && I.getType()->isIntegerTy())
    return IsNonZero(I.getOperand(1));
  const Value *Pointer = getLoadStorePointerOperand(&I);
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    for (auto [Index, Operand] : enumerate(Call->args()))
      if (isa<Constant, PHINode>(Operand) && Call->isPassingUndefUB(Index) &&
          valueOf(*Operand).IsUndef)
        return false;
    if (!Call->getCalledFunction() && !Call->isInlineAsm())
      Pointer = Call->getCalledOperand();
  }
  return !Pointer || I.isVolatile() ||
         NullPointerIsDefined(&Code.F,
                              Pointer->getType()->getPointerAddressSpace()) ||
         IsNonZero(Pointer);
}

/// A correct pass leaves the same event with the same operands.
bool Path::passEvent(const Instruction &I) {
  SmallVector<Symbol, 4> Operands = operandsOf(I);
  if (IsOld)
    Shared.Events.push_back({&I, Operands});
  const auto &[Old, Wanted] = Shared.Events[NumEvents++];
  const auto *Call = dyn_cast<CallBase>(&I), *OldCall = dyn_cast<CallBase>(Old);
  if (Call && OldCall
          ? Call->getCalledFunction() && OldCall->getCalledFunction() &&
                Call->getCalledOperand()->getName() !=
                    OldCall->getCalledOperand()->getName()
          : I.getOpcode() != Old->getOpcode())
    return false;
  if (IsOld || I.getNumOperands() != Old->getNumOperands())
    return true;
  for (auto [Index, Own, Theirs] :
       enumerate(ArrayRef(Operands).take_front(Wanted.size()),
                 ArrayRef(Wanted).take_front(Operands.size())))
    if (I.getOperand(Index)->getType()->isIntegerTy() && !Theirs.IsUndef &&
        Own.Value.Width == Theirs.Value.Width &&
        !Shared.decide(Terms.apply(BV::Or, Theirs.Poison,
                                   Terms.equal(Own.Value, Theirs.Value))))
      return false;
  return true;
}

bool Path::execute(const Instruction &I) {
  if (!checkOperands(I))
    return false;
  if (isCountedSelect(I)) {
    std::optional<unsigned> Arm = choose(I);
    if (Arm)
      Values[&I] = Symbol(valueOf(*I.getOperand(1 + *Arm)));
    return Arm.has_value();
  }
  unsigned Width = Meaning.widthOf(I.getType());
  auto Common = [&](StringRef What, unsigned Size) {
    return Terms.unknown(What + " after " + Twine(NumEvents), Size);
  };
  if (isPure(I)) {
    // It is computed when it is needed.
    Values.erase(&I);
  } else if (isObserved(I, Code)) {
    if (!passEvent(I))
      return false;
    Values[&I] = Meaning.defined(Common("result", Width));
    Writes.push_back({&I, Common("memory", MemoryWidth), {}, {}});
  } else if (I.isEHPad()) {
    Values[&I] = Meaning.defined(Common("exception", Width));
  } else if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
    // Where a fixed slot lies does not matter, so it may be the same for both.
    const MDNode *Origin = originOf(I);
    Values[&I] = Meaning.defined(
        Origin && Slot->isStaticAlloca()
            ? Terms.unknown("slot " + positionOf(*Origin), Width)
            : fresh("slot " + Twine(NumFresh++), Width));
  } else if (const auto *Load = dyn_cast<LoadInst>(&I); Load && !I.isAtomic()) {
    Values[&I] = Symbol(load(*Load));
  } else if (const auto *Hint = dyn_cast<IntrinsicInst>(&I);
             I.mayReadOrWriteMemory() &&
             !(Hint && Hint->isAssumeLikeIntrinsic() && I.use_empty())) {
    SmallVector<Symbol, 4> Operands = operandsOf(I);
    auto Arguments = map_to_vector<4>(Operands, std::mem_fn(&Symbol::Value));
    Arguments.push_back(memory());
    if (!I.getType()->isVoidTy())
      Values[&I] = Meaning.defined(Meaning.opaque(I, Arguments, I.getType()));
    if (I.mayWriteToMemory())
      Writes.push_back(
          {&I, Meaning.opaque(I, Arguments, memoryType(I), "memory "), {}, {}});
    if (isa<StoreInst>(I))
      std::tie(Writes.back().Stored, Writes.back().Pointer) =
          std::pair(Operands[0], Operands[1].Value);
  }
  return true;
}

std::optional<unsigned> Path::choose(const Instruction &I) {
  unsigned NumWays = Columns::numWays(I), Way = 0;
  if (!NumWays)
    return 0;
  if (isa<BranchInst, SwitchInst, SelectInst>(I)) {
    Symbol Operand = valueOf(*I.getOperand(0));
    if (!isDefined(Operand))
      return std::nullopt;
    APInt Number = Terms.valueOf(Operand.Value);
    const auto *Switch = dyn_cast<SwitchInst>(&I);
    Way = Switch
              ? Switch->findCaseValue(ConstantInt::get(I.getContext(), Number))
                    ->getSuccessorIndex()
              : Number.isZero();
    Shared.decide(Switch ? leadsTo(I, Way) : Operand.Value);
  } else {
    // Whether an event throws is the same on both sides.
    Bits Which = Code.isEvent(I)
                     ? Terms.unknown("way after " + Twine(NumEvents), 32)
                     : fresh("way " + Twine(NumFresh++), 32);
    while (Way + 1 != NumWays &&
           !(isa<InvokeInst>(I) && cast<InvokeInst>(I).doesNotThrow()) &&
           !Shared.decide(Terms.equal(Which, Terms.number(APInt(32, Way)))))
      ++Way;
  }
  Passed.push_back(Code.Edges.of(I, Way));
  return Way;
}

Path::End Path::run(const Instruction *Cut,
                    function_ref<bool(const Instruction &)> Stops) {
  SmallDenseMap<const BasicBlock *, unsigned> Visits;
  // The blocks that it has entered since anything last changed.
  SmallPtrSet<const BasicBlock *, 8> Idle;
  const Instruction *Next = &Code.F.front().front();
  if (Cut)
    Next = isa<PHINode>(Cut) ? &*Cut->getParent()->getFirstNonPHIIt()
                             : Cut->getNextNode();
  while (true) {
    const Instruction &I = *(Last = Next);
    if (!IsOld && isObserved(I, Code) && NumEvents == Shared.Events.size())
      return End::Ahead;
    if (isa<UnreachableInst>(I) || (!isa<PHINode>(I) && !execute(I)))
      return End::Impossible;
    if (const auto *Call = dyn_cast<CallInst>(&I);
        (Call && Call->doesNotReturn()) || (I.isTerminator() && succ_empty(&I)))
      return End::Left;
    if (isa<PHINode>(I) || I.mayWriteToMemory() ||
        (I.isTerminator() && !isa<BranchInst, SwitchInst>(I)))
      Idle.clear();
    if (!I.isTerminator()) {
      if (Stops(I))
        return End::AtCut;
      Next = I.getNextNode();
      continue;
    }
    std::optional<unsigned> Way = choose(I);
    if (!Way)
      return End::Impossible;
    const BasicBlock *To = I.getSuccessor(*Way);
    if (!Idle.insert(To).second && !isa<PHINode>(To->front()))
      return End::Impossible;
    if (++Visits[To] > ProveTuning::MaxVisits)
      return End::Endless;
    auto Arriving = map_to_vector(To->phis(), [&](const PHINode &Phi) {
      return valueOf(*Phi.getIncomingValueForBlock(I.getParent()));
    });
    for (auto [Phi, Own] : zip(To->phis(), Arriving))
      Values[&Phi] = Own;
    Next = &To->front();
  }
}

} // namespace flowkeep
