/// \file
/// Turns tests of one value against several constants into a switch. The tests
/// may follow each other in blocks, or be joined in one condition.

#include "Transforms/SimplifyCFG/Folds.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace flowkeep {

using namespace PatternMatch;

namespace {

/// A terminator that compares one value with constants.
struct ValueTest {
  Value *Tested;
  SmallVector<std::pair<ConstantInt *, Edge>, 1> Cases;
  Edge Default;
};

} // namespace

/// Gathers `X == A || X == B || ...`, or with \p IsOr false, its negation.
static bool gatherConstants(Value *Condition, bool IsOr, Value *&Tested,
                            SmallSetVector<ConstantInt *, 4> &Constants) {
  SmallVector<Value *, 8> Work{Condition};
  while (!Work.empty()) {
    Value *V = Work.pop_back_val(), *Left = nullptr, *Right = nullptr;
    ConstantInt *Constant = nullptr;
    if (V->hasOneUse() &&
        (IsOr ? match(V, m_LogicalOr(m_Value(Left), m_Value(Right)))
              : match(V, m_LogicalAnd(m_Value(Left), m_Value(Right))))) {
      Work.append({Right, Left});
      continue;
    }
    if (!match(V, m_SpecificICmp(IsOr ? ICmpInst::ICMP_EQ : ICmpInst::ICMP_NE,
                                 m_Value(Left), m_ConstantInt(Constant))) ||
        (Tested && Tested != Left))
      return false;
    Tested = Left;
    Constants.insert(Constant);
  }
  return true;
}

static std::optional<ValueTest> matchTest(BasicBlock &BB) {
  if (auto *Switch = dyn_cast<SwitchInst>(BB.getTerminator())) {
    ValueTest Test{Switch->getCondition(), {}, {&BB, 0}};
    for (auto Case : Switch->cases())
      Test.Cases.push_back(
          {Case.getCaseValue(), {&BB, Case.getSuccessorIndex()}});
    return Test;
  }
  if (BranchInst *Branch = conditionalBranch(BB))
    for (unsigned IfEqual : {0, 1}) {
      ValueTest Test{nullptr, {}, {&BB, 1 - IfEqual}};
      SmallSetVector<ConstantInt *, 4> Constants;
      if (!gatherConstants(Branch->getCondition(), IfEqual == 0, Test.Tested,
                           Constants))
        continue;
      for (ConstantInt *Constant : Constants)
        Test.Cases.push_back({Constant, {&BB, IfEqual}});
      return Test;
    }
  return std::nullopt;
}

/// Whether \p BB is entered by one edge, and holds its test and no more.
static bool onlyTests(BasicBlock &BB) {
  if (!BB.getSinglePredecessor() || BB.hasAddressTaken())
    return false;
  BranchInst *Branch = conditionalBranch(BB);
  return BB.front().isTerminator() ||
         (Branch && Branch->getCondition() == &BB.front() &&
          BB.front().getNextNode() == Branch && BB.front().hasOneUse());
}

namespace {

/// The switch that a chain of tests amounts to.
class Chain {
public:
  explicit Chain(const ValueTest &First)
      : Tested(First.Tested), Default(First.Default) {
    take(First);
  }

  /// Absorbs the test that the default leads to, if it can.
  bool extend() {
    BasicBlock &Next = *Default.target();
    std::optional<ValueTest> Test =
        onlyTests(Next) ? matchTest(Next) : std::nullopt;
    if (!Test || Test->Tested != Tested || &Next == Cases.front().second.From ||
        !phisAgree(Next))
      return false;
    take(*Test);
    Absorbed.push_back(&Next);
    return true;
  }

  size_t numCases() const { return Cases.size(); }
  bool spansBlocks() const { return !Absorbed.empty(); }

  void apply(BasicBlock &Head, CFGEditor &Editor) const {
    SwitchInst *Switch =
        SwitchInst::Create(Tested, Default.target(), Cases.size());
    SmallVector<CFGEditor::Sources> Flow{{Default}};
    for (auto [Constant, E] : Cases) {
      Switch->addCase(Constant, E.target());
      Flow.push_back({E});
    }
    Editor.replaceTerminator(Head, *Switch, Flow);
    for (BasicBlock *BB : Absorbed)
      Editor.deleteBlock(*BB);
  }

private:
  void take(const ValueTest &Test) {
    for (auto [Constant, E] : Test.Cases)
      if (Cases.try_emplace(Constant, E).second)
        Reached.try_emplace(E.target(), E.From);
    Default = Test.Default;
  }

  /// One switch can hand a phi only one value.
  bool phisAgree(BasicBlock &Next) const {
    return all_of(successors(&Next), [&](BasicBlock *Target) {
      BasicBlock *Earlier = Reached.lookup(Target);
      return !Earlier || all_of(Target->phis(), [&](PHINode &Phi) {
        return Phi.getIncomingValueForBlock(Earlier) ==
               Phi.getIncomingValueForBlock(&Next);
      });
    });
  }

  Value *Tested;
  SmallMapVector<ConstantInt *, Edge, 4> Cases;
  Edge Default;
  /// For each target, a block of the chain that leads to it.
  SmallDenseMap<BasicBlock *, BasicBlock *> Reached;
  SmallVector<BasicBlock *> Absorbed;
};

} // namespace

bool foldCompareChain(BasicBlock &BB, FoldContext &C) {
  auto *Switch = dyn_cast<SwitchInst>(BB.getTerminator());
  if (Switch && !onlyTests(*Switch->getDefaultDest()))
    return false;
  std::optional<ValueTest> First = matchTest(BB);
  if (!First || First->Cases.empty())
    return false;
  Chain Tests(*First);
  while (Tests.extend())
    ;
  if (!Tests.spansBlocks() && (Switch || Tests.numCases() < 2))
    return false;
  Tests.apply(BB, C.Editor);
  return true;
}

} // namespace flowkeep
