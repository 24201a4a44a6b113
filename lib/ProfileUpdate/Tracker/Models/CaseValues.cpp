/// \file
/// A switch's counts say how often its operand had each case value. Whatever
/// now tests that operand in its place, each value's way through it is known.

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Models/Origins.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {
namespace {

/// The values that get to a block.
struct Spread {
  SmallMapVector<ConstantInt *, Count, 4> Cases;
  /// How often it was some other value. Unknown once those have divided.
  Count Rest;
  /// Holds all of them.
  ConstantRange Range;
};

} // namespace

/// A value profile says which values took the default of the switch \p T.
static void addOperands(const OldBranch &T, Evidence &Known, Spread &Values) {
  Origin Default = originOf(T, 0);
  const MeasuredValues *Seen =
      T.Condition == T.Compared ? Known.operands(Default) : nullptr;
  auto *Ty = cast<IntegerType>(T.Compared->getType());
  double Whole = Seen ? Known.wholeCount(Default).value_or(0) : 0;
  if (Whole == 0 || !Values.Rest.isKnown() || Ty->getBitWidth() > 64)
    return;
  SmallVector<ConstantInt *> Others;
  SmallVector<Count> BySuccessor;
  double Unseen = Whole;
  for (auto [Key, Runs] : Seen->Top)
    if (auto *Value = ConstantInt::get(Ty, Key, /*IsSigned=*/true,
                                       /*ImplicitTrunc=*/true);
        !Values.Cases.contains(Value)) {
      Others.push_back(Value);
      BySuccessor.push_back(Count::estimated(Runs));
      Unseen -= double(Runs);
    }
  // Otherwise the operand or the cases have been rewritten since.
  if (Unseen < 0 ||
      (Seen->IsExact && Seen->Top.size() < Evidence::MaxValues && Unseen > 0))
    return;
  BySuccessor.push_back(Count::estimated(uint64_t(Unseen)));
  SmallVector<Count, 2> Shares = apportion(Values.Rest, BySuccessor);
  for (auto [Value, Share] : zip(Others, Shares))
    Values.Cases[Value] = Share.demoted();
  Values.Rest = Shares.back().demoted();
}

/// Follows the old defaults for as long as they led only to more such branches.
static Spread gather(const Change &C, const OldBranch &First, Quality Sure) {
  auto AsKnown = [&](Count Old) {
    return Sure == Quality::Exact ? Old : Old.demoted();
  };
  KnownBits Known = computeKnownBits(First.Compared, C.F.getDataLayout());
  Spread Values{{},
                First.total(),
                ConstantRange::fromKnownBits(Known, /*IsSigned=*/false)};
  SmallPtrSet<const OldBranch *, 4> Seen;
  for (const OldBranch *T = &First;
       T->Compared == First.Compared &&
       AsKnown(T->total()) == AsKnown(Values.Rest) && Seen.insert(T).second;) {
    unsigned Next = Nowhere;
    for (auto [Constant, Taken, Succ] :
         zip(T->Constants, T->Counts, T->Successors)) {
      if (Constant) {
        Values.Cases.try_emplace(Constant, AsKnown(Taken));
      } else {
        Values.Rest = AsKnown(Taken);
        Next = Succ;
      }
    }
    if (Next == Nowhere || C.Old.BranchOfBlock[Next] == NoIndex ||
        Values.Rest.quality() < Sure)
      break;
    T = &C.Old.Branches[C.Old.BranchOfBlock[Next]];
  }
  if (C.Known && Sure != Quality::Exact && Seen.size() == 1)
    addOperands(First, *C.Known, Values);
  return Values;
}

/// The constant that was added to \p Compared to make \p V.
static std::optional<APInt> offsetOf(Value *V, Value *Compared) {
  const APInt *Offset = nullptr;
  if (V == Compared)
    return APInt(V->getType()->getIntegerBitWidth(), 0);
  if (match(V, m_Add(m_Specific(Compared), m_APInt(Offset))))
    return *Offset;
  return match(V, m_Sub(m_Specific(Compared), m_APInt(Offset)))
             ? std::optional(-*Offset)
             : std::nullopt;
}

/// Whether \p Part holds any value that is not a case.
static bool hasOtherValues(const Spread &Part) {
  return Part.Range.isSizeLargerThan(Part.Cases.size()) ||
         any_of(Part.Cases, [&](auto Case) {
           return !Part.Range.contains(Case.first->getValue());
         });
}

/// One spread for each successor, or none if \p Terminator tests something
/// else.
static SmallVector<Spread, 2> divide(Instruction &Terminator, Value *Compared,
                                     const Spread &Values) {
  SmallVector<Spread, 2> Parts(Terminator.getNumSuccessors(),
                               {{}, Count::zero(), Values.Range});
  if (auto *Switch = dyn_cast<SwitchInst>(&Terminator);
      Switch && Switch->getCondition() == Compared) {
    Parts[0] = Values;
    DenseSet<ConstantInt *> Taken;
    for (auto Case : Switch->cases()) {
      Spread &Part = Parts[Case.getSuccessorIndex()];
      if (const auto *Found = Values.Cases.find(Case.getCaseValue());
          Found != Values.Cases.end())
        Part.Cases.insert(*Found);
      else
        Part.Rest = Parts[0].Rest =
            Values.Rest.valueOr(1) ? Count::unknown() : Values.Rest;
      Taken.insert(Case.getCaseValue());
    }
    Parts[0].Cases.remove_if(
        [&](auto Case) { return Taken.contains(Case.first); });
    return Parts;
  }

  CmpPredicate Predicate;
  Value *Operand = nullptr;
  const APInt *Bound = nullptr;
  if (!match(&Terminator,
             m_Br(m_ICmp(Predicate, m_Value(Operand), m_APInt(Bound)),
                  m_BasicBlock(), m_BasicBlock())))
    return {};
  std::optional<APInt> Offset = offsetOf(Operand, Compared);
  if (!Offset)
    return {};
  ConstantRange True =
      ConstantRange::makeExactICmpRegion(Predicate, *Bound).subtract(*Offset);
  Parts[0].Range = Values.Range.intersectWith(True);
  Parts[1].Range = Values.Range.difference(True);
  for (auto Case : Values.Cases)
    Parts[!True.contains(Case.first->getValue())].Cases.insert(Case);
  for (unsigned Side : {0, 1})
    if (hasOtherValues(Parts[Side]))
      Parts[Side].Rest =
          hasOtherValues(Parts[1 - Side]) && Values.Rest.valueOr(1)
              ? Count::unknown()
              : Values.Rest;
  return Parts;
}

/// Sends \p Initial through the branches from \p Start on.
static void replay(const Change &C, FlowConstraints &S, BasicBlock &Start,
                   Value *Compared, Spread Initial, Quality Sure) {
  SmallVector<std::pair<BasicBlock *, Spread>, 2> Work;
  Work.emplace_back(&Start, std::move(Initial));
  while (!Work.empty()) {
    auto [BB, Values] = Work.pop_back_val();
    SmallVector<Spread, 2> Parts =
        divide(*BB->getTerminator(), Compared, Values);
    for (auto [Index, Part] : enumerate(Parts)) {
      stateValues(S, S.edge(BB->getNumber(), Index),
                  to_vector(make_second_range(Part.Cases)), Part.Rest, Sure);
      BasicBlock *Succ = BB->getTerminator()->getSuccessor(Index);
      auto *Definition = dyn_cast<Instruction>(Compared);
      if (Succ != &Start && Succ->getSinglePredecessor() &&
          !C.intactBranch(*Succ).Was && !S.mayLeak(Succ->getNumber()) &&
          (!Definition || Definition->getParent() != Succ))
        Work.emplace_back(Succ, std::move(Part));
    }
  }
}

void deriveFromCaseValues(const Change &C, FlowConstraints &S) {
  S.setSource({"case values"});
  for (BasicBlock &BB : C.F) {
    const OldBranch *Was = C.intactBranch(BB).Was ? nullptr : C.oldBranchOf(BB);
    if (!Was || !Was->Compared || !Was->Compared->getType()->isIntegerTy() ||
        !Was->total().valueOr(0))
      continue;
    // Lowering a switch leaves a jump to its first branch.
    BasicBlock *Next = BB.getSingleSuccessor();
    bool IsFresh = Next && Next->getSinglePredecessor() && C.isNew(*Next);
    for (Quality Sure : {Quality::Exact, Quality::Estimated})
      if (decidesAsOften(S, BB.getNumber(), Was->total()) >= Sure)
        replay(C, S, IsFresh ? *Next : BB, Was->Compared, gather(C, *Was, Sure),
               Sure);
  }
}

} // namespace flowkeep
