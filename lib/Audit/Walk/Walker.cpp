#include "Audit/Walk/Walker.h"
#include "Audit/Tuning.h"
#include "Audit/Walk/Library.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace flowkeep {

SmallVector<uint32_t, 2> measuredWeights(const Instruction &I) {
  SmallVector<uint32_t, 2> Weights = readWeights(I);
  if (!isa<BranchInst, SwitchInst, SelectInst>(I) || hasBranchWeightOrigin(I) ||
      !sum_of(Weights, uint64_t(0)))
    Weights.clear();
  return Weights;
}

const Function *functionOf(Walk::Site Where) {
  const auto *I = dyn_cast<Instruction>(Where.first);
  return I ? I->getFunction() : cast<BasicBlock>(Where.first)->getParent();
}

constexpr StringRef Undefined = "has undefined behaviour",
                    Unknown = "needs a value that cannot be worked out",
                    Endless = "takes too long";

namespace {
/// What attributes or metadata say of a value.
struct Promise {
  Promise(AttributeSet Attributes, const Instruction *Producer = nullptr)
      : IsNonNull(Attributes.hasAttribute(Attribute::NonNull) ||
                  Attributes.getDereferenceableBytes()),
        IsDefined(Attributes.hasAttribute(Attribute::NoUndef) ||
                  Attributes.getDereferenceableBytes()) {
    if (Attributes.hasAttribute(Attribute::Range))
      Range = Attributes.getAttribute(Attribute::Range).getRange();
    if (!Producer || !Producer->hasMetadataOtherThanDebugLoc())
      return;
    IsNonNull |= Producer->hasMetadata(LLVMContext::MD_nonnull) ||
                 Producer->hasMetadata(LLVMContext::MD_dereferenceable);
    IsDefined |= Producer->hasMetadata(LLVMContext::MD_noundef);
    if (MDNode *Ranges = Producer->getMetadata(LLVMContext::MD_range))
      Range.emplace(
          mdconst::extract<ConstantInt>(Ranges->getOperand(0))->getValue(),
          mdconst::extract<ConstantInt>(Ranges->getOperand(1))->getValue());
  }

  bool isKeptBy(const Constant &C) const {
    const auto *Number = dyn_cast<ConstantInt>(&C);
    return !Number || (!(IsNonNull && Number->isZero()) &&
                       (!Range || Range->contains(Number->getValue())));
  }

  bool IsNonNull, IsDefined;
  std::optional<ConstantRange> Range;
};
} // namespace

class Walker::Run {
public:
  Run(Walker &Owner, Function &Root, Inputs &Given, int64_t MaxSteps)
      : Owner(Owner), Machine(Owner.Machine), Given(Given),
        Choices(Machine, Given, Owner.Random),
        Contents(Machine, Given, Choices, Root.getName() == "main"),
        StepsLeft(MaxSteps), ByWeights(Owner.Random() % 2) {
    Choices.Landmarks = Owner.landmarksOf(Root);
    SmallVector<WalkValue> Arguments;
    for (Argument &A : Root.args())
      Arguments.push_back(
          input({0, ArgumentKey, A.getArgNo()}, A.getType(),
                A.hasNoAliasAttr() || A.hasPassPointeeByValueCopyAttr()));
    std::ignore = call(Root, Arguments, /*MayWrite=*/true);
    for (WalkValue V : MustBeDefined)
      if (isa_and_present<UndefValue>(Choices.settle(V)))
        stop(Undefined);
    Result.Steps = MaxSteps - StepsLeft;
  }

  Walk Result;

private:
  enum : uint8_t { ArgumentKey, EffectKey, VolatileKey };
  struct Frame {
    DenseMap<const Value *, WalkValue> Values;
    /// No attribute of a function on the stack says that it only reads.
    bool MayWrite = true;
  };

  WalkValue stop(StringRef Why) {
    if (Result.Failure.empty())
      Result.Failure = Why;
    HasEnded = true;
    return {};
  }

  WalkValue valueOf(Value *V, const Frame &In) {
    auto *C = dyn_cast<Constant>(V);
    return C ? Contents.valueOf(*C) : In.Values.lookup(V);
  }

  /// An input that \p IsUnique is a pointer to what no other points to.
  WalkValue input(Inputs::Key Where, Type *Ty, bool IsUnique = false) {
    WalkValue V = Given.get(Where, Ty);
    if (auto *Lazy = cast<LazyValue *>(V); IsUnique && !Lazy->IsSettled) {
      Lazy->Result = Address{Given.newObject(/*IsShared=*/false), 0}.as(
          Machine.heldType(Ty));
      Lazy->IsSettled = true;
    }
    return V;
  }

  /// Returns null, and stops, unless \p V is defined.
  Constant *need(WalkValue V, Chooser::Test Wanted,
                 ArrayRef<Constant *> Hints = {}) {
    Constant *Chosen = Choices.settle(V, Wanted, Hints);
    if (isDefined(Chosen))
      return Chosen;
    stop(Chosen ? Undefined : Unknown);
    return nullptr;
  }

  WalkValue keep(const Promise &P, WalkValue V, Type *Ty) {
    if (P.IsNonNull || P.Range) {
      SmallVector<Constant *, 1> Hints;
      if (P.Range)
        Hints.push_back(ConstantInt::get(Ty, P.Range->getLower()));
      Constant *Chosen = Choices.settle(
          V, [&](const Constant &C) { return P.isKeptBy(C); }, Hints);
      if (Chosen && !P.isKeptBy(*Chosen))
        V = PoisonValue::get(Chosen->getType());
    }
    if (auto *Lazy = dyn_cast_if_present<LazyValue *>(V); Lazy && P.IsDefined)
      MustBeDefined.push_back(V);
    else if (P.IsDefined &&
             isa_and_present<UndefValue>(dyn_cast_if_present<Constant *>(V)))
      stop(Undefined);
    return V;
  }

  static unsigned successorFor(const Instruction &I, const Constant &Value) {
    const auto *Switch = dyn_cast<SwitchInst>(&I);
    return Switch ? Switch->findCaseValue(cast<ConstantInt>(&Value))
                        ->getSuccessorIndex()
                  : Value.isNullValue();
  }

  /// For a conditional branch, a switch or a select.
  unsigned decide(Instruction &I, const Frame &In) {
    WalkValue Condition = valueOf(I.getOperand(0), In);
    unsigned Wanted =
        isa_and_present<LazyValue *>(Condition) ? Owner.draw(I, ByWeights) : 0;
    SmallVector<Constant *, 1> Hints;
    if (auto *Switch = dyn_cast<SwitchInst>(&I); Switch && Wanted)
      Hints.push_back((Switch->case_begin() + (Wanted - 1))->getCaseValue());
    Constant *Chosen = need(
        Condition,
        [&](const Constant &C) { return successorFor(I, C) == Wanted; }, Hints);
    return Chosen ? successorFor(I, *Chosen) : 0;
  }

  unsigned jumpIndirectly(IndirectBrInst &Jump, const Frame &In) {
    WalkValue Target = valueOf(Jump.getAddress(), In);
    if (auto *Lazy = dyn_cast_if_present<LazyValue *>(Target);
        Lazy && !Lazy->Op && !Lazy->IsSettled)
      if (BlockAddress *Label = BlockAddress::lookup(
              Jump.getSuccessor(Owner.draw(Jump, ByWeights))))
        std::tie(Lazy->Result, Lazy->IsSettled) =
            std::pair(Contents.valueOf(*Label), true);
    if (auto *Label = dyn_cast_or_null<BlockAddress>(
            Contents.symbolAt(Choices.settle(Target))))
      for (unsigned Index : seq(Jump.getNumSuccessors()))
        if (Jump.getSuccessor(Index) == Label->getBasicBlock())
          return Index;
    stop(Undefined);
    return 0;
  }

  WalkValue callOutside(CallBase &Call, const Constant *Target,
                        ArrayRef<WalkValue> Arguments, const Frame &In) {
    if (Value *Same = Call.getReturnedArgOperand())
      return valueOf(Same, In);
    if (Call.onlyReadsMemory()) {
      // Such a function gives the same result for the same arguments.
      hash_code Hash = hash_value(Target);
      for (WalkValue Argument : Arguments)
        Hash = hash_combine(Hash, Choices.settle(Argument));
      return input({Call.doesNotAccessMemory() ? 0 : Contents.epoch(),
                    VolatileKey + 1, Hash},
                   Call.getType());
    }
    bool MayWrite = In.MayWrite && !Call.onlyAccessesInaccessibleMemory();
    Contents.startEpoch(MayWrite &&
                        !Call.onlyAccessesInaccessibleMemOrArgMem());
    for (auto [Index, Argument] : enumerate(Arguments))
      if (MayWrite && Call.getArgOperand(Index)->getType()->isPointerTy() &&
          !Call.onlyReadsMemory(Index))
        Contents.overwrite(Argument, Index);
    return input({Contents.epoch(), EffectKey, 0}, Call.getType(),
                 Call.returnDoesNotAlias());
  }

  WalkValue execute(CallBase &Call, const Frame &In) {
    Constant *Target =
        Call.isInlineAsm()
            ? nullptr
            : need(valueOf(Call.getCalledOperand(), In),
                   [](const Constant &C) { return !C.isNullValue(); });
    auto *Callee = dyn_cast_or_null<Function>(Contents.symbolAt(Target));
    if ((Target && Target->isNullValue()) ||
        (Callee && (Callee->getFunctionType() != Call.getFunctionType() ||
                    Callee->getCallingConv() != Call.getCallingConv())))
      return stop(Undefined);
    SmallVector<WalkValue> Arguments;
    for (auto [Index, Operand] : enumerate(Call.args()))
      Arguments.push_back(keep(Call.getParamAttributes(Index),
                               valueOf(Operand, In), Operand->getType()));

    WalkValue Returned;
    if (Callee && !Callee->isDeclaration()) {
      Returned = call(*Callee, Arguments, In.MayWrite);
      if (!HasEnded && Call.doesNotReturn())
        stop(Undefined);
    } else if (Call.doesNotReturn()) {
      HasEnded = true;
    } else if (KnownCall::covers(Call, Machine)) {
      std::optional<WalkValue> Done =
          KnownCall{Call, Arguments, Machine, Choices, Contents, StepsLeft}
              .run();
      Returned = Done ? *Done : stop(Undefined);
    } else {
      Returned = callOutside(Call, Target, Arguments, In);
      if (Callee)
        Returned = keep(Callee->getAttributes().getRetAttrs(), Returned,
                        Call.getType());
    }
    return keep({Call.getRetAttributes(), &Call}, Returned, Call.getType());
  }

  WalkValue access(Instruction &I, const Frame &In) {
    Type *Ty = getLoadStoreType(&I);
    auto *Store = dyn_cast<StoreInst>(&I);
    WalkValue Pointer = valueOf(getLoadStorePointerOperand(&I), In);
    TypeSize Size = Machine.Layout.getTypeStoreSize(Ty);
    if (Size.isScalable() || Size > WalkTuning::UsualBytes)
      return stop(Unknown);
    std::optional<Address> At =
        Contents.locate(Pointer, Size, getLoadStoreAlignment(&I), Store);
    if (!At)
      return stop(Choices.settle(Pointer) ? Undefined : Unknown);
    if (Store) {
      Contents.store(*At, Ty, valueOf(Store->getValueOperand(), In));
      return {};
    }
    return keep({{}, &I},
                I.isVolatile() && !Contents.isLocal(*At)
                    ? input({0, VolatileKey, NumVolatile++}, Ty)
                    : Contents.load(*At, Ty),
                Ty);
  }

  WalkValue allocate(AllocaInst &Slot, const Frame &In) {
    Constant *Length =
        need(valueOf(Slot.getArraySize(), In), [](const Constant &C) {
          return C.getUniqueInteger().ult(WalkTuning::UsualBytes);
        });
    if (!Length)
      return {};
    return Contents
        .allocate(Length->getUniqueInteger().getLimitedValue(UINT32_MAX) *
                  Machine.Layout.getTypeAllocSize(Slot.getAllocatedType())
                      .getKnownMinValue())
        .as(Machine.heldType(Slot.getType()));
  }

  WalkValue execute(Instruction &I, const Frame &In) {
    if (auto *Call = dyn_cast<CallBase>(&I))
      return execute(*Call, In);
    if (isa<LoadInst, StoreInst>(I))
      return access(I, In);
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      return allocate(*Slot, In);
    if (isCountedSelect(I)) {
      unsigned Arm = decide(I, In);
      ++Result.Counts[{&I, Arm}];
      return valueOf(I.getOperand(1 + Arm), In);
    }
    if (isa<AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(I))
      Contents.obscure(valueOf(I.getOperand(0), In));
    if (I.isTerminator() || I.mayReadOrWriteMemory())
      return {};
    SmallVector<WalkValue, 3> Operands;
    for (Value *Operand : I.operands())
      Operands.push_back(valueOf(Operand, In));
    if (I.isIntDivRem() && I.getType()->isIntegerTy())
      if (Constant *Divisor = need(
              Operands[1], [](const Constant &C) { return !C.isNullValue(); });
          Divisor && Divisor->isNullValue())
        return stop(Undefined);
    return Choices.apply(I, Operands);
  }

  /// Returns null if \p BB has no successor, or the run has ended.
  BasicBlock *runBlock(BasicBlock &BB, Frame &Own) {
    ++Result.Counts[{&BB, Walk::Entered}];
    for (Instruction &I : make_range(BB.getFirstNonPHIIt(), BB.end())) {
      WalkValue Produced = --StepsLeft < 0 ? stop(Endless) : execute(I, Own);
      if (HasEnded) {
        ++Result.Counts[{&BB, Walk::Leaked}];
        return nullptr;
      }
      if (!I.getType()->isVoidTy())
        Own.Values[&I] = Produced;
    }
    Instruction &Last = *BB.getTerminator();
    if (succ_empty(&BB))
      return nullptr;
    unsigned Index = 0;
    if (auto *Jump = dyn_cast<IndirectBrInst>(&Last))
      Index = jumpIndirectly(*Jump, Own);
    else if (isa<BranchInst, SwitchInst>(Last) && Last.getNumSuccessors() > 1)
      Index = decide(Last, Own);
    ++Result.Counts[{&Last, Index}];
    BasicBlock *Next = Last.getSuccessor(Index);
    SmallVector<WalkValue> Arriving;
    for (PHINode &Phi : Next->phis())
      Arriving.push_back(valueOf(Phi.getIncomingValueForBlock(&BB), Own));
    for (auto [Phi, V] : zip(Next->phis(), Arriving))
      Own.Values[&Phi] = V;
    return HasEnded ? nullptr : Next;
  }

  WalkValue call(Function &F, ArrayRef<WalkValue> Arguments, bool MayWrite) {
    SaveAndRestore Deeper(Depth, Depth + 1);
    if (Depth == WalkTuning::CallDepth)
      return stop(Endless);
    Frame Own;
    Own.MayWrite = MayWrite && F.getMemoryEffects() == MemoryEffects::unknown();
    for (auto [Parameter, V] : zip(F.args(), Arguments))
      Own.Values[&Parameter] = keep(Parameter.getAttributes(),
                                    passed(Parameter, V), Parameter.getType());
    BasicBlock *BB = &F.front();
    while (BasicBlock *Next = runBlock(*BB, Own))
      BB = Next;
    if (HasEnded)
      return {};
    auto *Return = dyn_cast<ReturnInst>(BB->getTerminator());
    if (!Return || F.doesNotReturn())
      return stop(Undefined);
    ++Result.Counts[{BB, Walk::Returned}];
    Value *Operand = Return->getReturnValue();
    return Operand ? keep(F.getAttributes().getRetAttrs(),
                          valueOf(Operand, Own), F.getReturnType())
                   : WalkValue();
  }

  /// What \p Parameter holds if \p V is passed for it.
  WalkValue passed(const Argument &Parameter, WalkValue V) {
    uint64_t Size = Parameter.getPassPointeeByValueCopySize(Machine.Layout);
    if (!Size || Depth == 1)
      return V;
    std::optional<Address> From =
        Contents.locate(V, Size, Align(), /*ToWrite=*/false);
    if (!From)
      return stop(Undefined);
    StepsLeft -= int64_t(Size);
    if (StepsLeft < 0)
      return stop(Endless);
    Address Copy = Contents.allocate(Size);
    Contents.copy(Copy, *From, Size);
    return Copy.as(Machine.heldType(Parameter.getType()));
  }

  Walker &Owner;
  const Evaluator &Machine;
  Inputs &Given;
  Chooser Choices;
  Memory Contents;
  int64_t StepsLeft;
  bool ByWeights;
  /// It has failed, or a call has ended the program.
  bool HasEnded = false;
  unsigned Depth = 0;
  uint64_t NumVolatile = 0;
  std::vector<WalkValue> MustBeDefined;
};

Walker::Walker(Module &M, uint64_t Seed)
    : LibraryOfTarget(M.getTargetTriple()), Library(LibraryOfTarget),
      Machine{M.getDataLayout(), Library, Type::getInt8Ty(M.getContext())},
      Random(Seed) {}

unsigned Walker::draw(const Instruction &I, bool ByWeights) {
  SmallVector<uint64_t, 2> &Totals = Thresholds[{&I, ByWeights}];
  if (Totals.empty()) {
    SmallVector<uint32_t, 2> Weights = measuredWeights(I);
    uint64_t Total = 0;
    for (unsigned Index : seq(I.isTerminator() ? I.getNumSuccessors() : 2)) {
      bool IsOwn = Weights.empty() || (!ByWeights && Weights[Index]);
      Totals.push_back(Total += IsOwn ? 1 + (Random() % 9) : Weights[Index]);
    }
  }
  return upper_bound(Totals, Random() % Totals.back()) - Totals.begin();
}

ArrayRef<Constant *> Walker::landmarksOf(Function &F) {
  auto [Entry, IsNew] = Landmarks.try_emplace(&F);
  if (!IsNew)
    return Entry->second;
  for (Instruction &I : instructions(F)) {
    if (auto *Switch = dyn_cast<SwitchInst>(&I))
      for (auto Case : Switch->cases())
        Entry->second.push_back(Case.getCaseValue());
    else if (isa<ICmpInst>(I) && isa<ConstantInt>(I.getOperand(1)))
      Entry->second.push_back(cast<Constant>(I.getOperand(1)));
    // A loop must sometimes make more trips than its weights say on average.
    if (SmallVector<uint32_t, 2> Weights = measuredWeights(I);
        Weights.size() == 2 && Weights[0] && Weights[1])
      Entry->second.push_back(ConstantInt::get(
          Type::getInt64Ty(F.getContext()),
          uint64_t(2) * *max_element(Weights) / *min_element(Weights)));
  }
  return Entry->second;
}

Walk Walker::walk(Function &F, Inputs &Given, int64_t MaxSteps) {
  return std::move(Run(*this, F, Given, MaxSteps).Result);
}

} // namespace flowkeep
