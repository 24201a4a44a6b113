/// \file
/// A branch on several old conditions is taken as often as the paths ran on
/// which they held together.

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Models/Origins.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

namespace {

/// A condition in terms of the measured edges of one inline context.
class Formula {
public:
  Formula(const DenseMap<Value *, const OldBranch *> &Branches, Evidence &Known)
      : Branches(Branches), Known(Known) {}

  /// Returns false unless all that \p Condition is made of is known.
  bool build(Value *Condition) {
    Value *Left = nullptr, *Right = nullptr;
    if (Terms.size() == SearchLimits::ConditionTerms)
      return false;
    if (const OldBranch *Was = Branches.lookup(Condition))
      return addLeaf(*Was, Was->polarityOf(Condition));
    if (match(Condition, m_Freeze(m_Value(Left))))
      return build(Left);
    if (match(Condition, m_Not(m_Value(Left)))) {
      Terms.push_back({Term::Not});
      return build(Left);
    }
    bool IsOr = match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)));
    if (!IsOr && !match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right))))
      return false;
    Terms.push_back({IsOr ? Term::Or : Term::And});
    return build(Left) && build(Right);
  }

  std::optional<double> countPaths(bool Wanted) const {
    if (Terms.size() < 3 || !In)
      return std::nullopt;
    return Known.countPaths(In, [&](Evidence::Path Edges) {
      const Term *Next = Terms.data();
      return evaluate(Next, Edges) == Wanted;
    });
  }

private:
  struct Term {
    enum KindT : uint8_t { Leaf, Not, And, Or } Kind;
    /// The edges that a leaf's being false, and true, leads along.
    std::array<unsigned, 2> Edges = {NoIndex, NoIndex};
  };

  bool addLeaf(const OldBranch &Was, std::optional<bool> IsSame) {
    Term Leaf{Term::Leaf};
    for (unsigned Successor : {0, 1}) {
      Origin From = originOf(Was, Successor);
      if (!Was.Counts[Successor].valueOr(0))
        continue;
      // Paths are not kept apart by context, so the branch must have all its
      // flow.
      if (!IsSame || !From.In || (In && !(In == From.In)) ||
          Known.wholeCount(From) != double(Was.Counts[Successor].value()))
        return false;
      In = From.In;
      Leaf.Edges[(Successor == 0) == *IsSame] = From.Index;
    }
    Terms.push_back(Leaf);
    return true;
  }

  /// Nothing, if the path does not make the branches that would decide it.
  static std::optional<bool> evaluate(const Term *&Next, Evidence::Path Edges) {
    const Term &Own = *Next++;
    if (Own.Kind == Term::Leaf)
      return is_contained(Edges, Own.Edges[0]) ||
                     is_contained(Edges, Own.Edges[1])
                 ? std::optional(is_contained(Edges, Own.Edges[1]))
                 : std::nullopt;
    std::optional<bool> Left = evaluate(Next, Edges);
    if (Own.Kind == Term::Not)
      return Left ? std::optional(!*Left) : std::nullopt;
    std::optional<bool> Right = evaluate(Next, Edges);
    bool Deciding = Own.Kind == Term::Or;
    return !Left || Left == Deciding ? Left : Right;
  }

  const DenseMap<Value *, const OldBranch *> &Branches;
  Evidence &Known;
  /// Each operator comes before its operands.
  SmallVector<Term> Terms;
  InlineContext In;
};

} // namespace

void suggestFromPaths(const Change &C, FlowConstraints &S) {
  if (!C.Known || C.Pass.has(Inlines))
    return;
  S.setSource({"paths"});
  DenseMap<Value *, const OldBranch *> Branches;
  for (const OldBranch &T : C.Old.Branches)
    if (T.Origin && T.Condition && T.Condition->getType()->isIntegerTy(1) &&
        T.Counts.size() == 2)
      Branches[T.Condition] = &T;
  for (BasicBlock &BB : C.F) {
    auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
    Formula Combined(Branches, *C.Known);
    if (!Branch || !Branch->isConditional() || C.intactBranch(BB).Was ||
        !Combined.build(Branch->getCondition()))
      continue;
    S.prior(BB.getNumber(), {Combined.countPaths(true).value_or(0),
                             Combined.countPaths(false).value_or(0)});
  }
}

} // namespace flowkeep
