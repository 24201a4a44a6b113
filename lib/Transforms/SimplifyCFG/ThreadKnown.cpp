/// \file
/// Sends a predecessor that already knows a branch's condition straight on.

#include "Transforms/SimplifyCFG/Folds.h"

using namespace llvm;

namespace flowkeep {

/// Small, and with no value that is used elsewhere and would need a new phi.
static bool isCheapToCopy(BasicBlock &BB) {
  constexpr unsigned MaxInstructions = 10;
  return hasNItemsOrLess(make_range(BB.getFirstNonPHIIt(), BB.end()),
                         MaxInstructions) &&
         all_of(BB, [&](Instruction &I) {
           return all_of(I.users(), [&](User *U) {
             return cast<Instruction>(U)->getParent() == &BB &&
                    !isa<PHINode>(U);
           });
         });
}

/// The successor index that \p Branch takes for the flow on \p Entering.
static std::optional<unsigned> outcomeAfter(Edge Entering, BranchInst &Branch,
                                            Value *Condition) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition))
    return Known->isZero();
  BranchInst *Earlier = conditionalBranch(*Entering.From);
  if (Earlier && Earlier != &Branch && Earlier->getCondition() == Condition)
    return Entering.Index;
  return std::nullopt;
}

bool threadKnownCondition(BasicBlock &BB, FoldContext &C) {
  BranchInst *Branch = conditionalBranch(BB);
  // Threading through a header would give its loop a second entry.
  if (!Branch || !C.CopiesLeft || C.isLoopHeader(BB) ||
      is_contained(Branch->successors(), &BB))
    return false;
  Value *Condition = Branch->getCondition();
  auto *Own = dyn_cast<Instruction>(Condition);
  bool IsLocal = Own && Own->getParent() == &BB;
  if ((IsLocal && !isa<PHINode>(Own)) || !BB.hasNPredecessorsOrMore(2) ||
      !isCheapToCopy(BB))
    return false;

  SmallDenseMap<BasicBlock *, Value *> Incoming;
  if (IsLocal)
    for (auto [Pred, V] :
         zip(cast<PHINode>(Own)->blocks(), Own->operand_values()))
      Incoming[Pred] = V;
  std::array<SmallVector<Edge>, 2> ByOutcome;
  for (Edge E : edgesInto(BB))
    if (std::optional<unsigned> Outcome =
            outcomeAfter(E, *Branch, Incoming.lookup_or(E.From, Condition)))
      ByOutcome[*Outcome].push_back(E);
  for (auto [Outcome, Entering] : enumerate(ByOutcome))
    if (!Entering.empty() && CFGEditor::canClone(&BB, Entering)) {
      C.Editor.threadEdges(Entering, Outcome);
      --C.CopiesLeft;
      return true;
    }
  return false;
}

} // namespace flowkeep
