#include "Profile/Network.h"
#include "Profile/Weights.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

Conditions::Conditions(const Change &C) : C(C) {
  for (const OldBranch &T : C.Old.Branches)
    if (T.Condition && T.Condition->getType()->isIntegerTy(1) &&
        T.Ways.size() == 2 && T.total().valueOr(0))
      ByCondition[T.Condition].emplace_back(&T, nullptr);
  for (const auto &[Select, Choice] : C.Old.Selects)
    if (Choice.Condition)
      ByCondition[Choice.Condition].emplace_back(&Choice, Select);
}

/// Equal totals are no proof by themselves: the same condition may be tested in
/// two places. The old decision must also have been made where \p I is.
std::optional<SelectCounts>
Conditions::countsFor(Value *Condition, Instruction &I,
                      function_ref<bool(Count)> RunsAsOften) const {
  if (Value *Inner = nullptr; match(Condition, m_Not(m_Value(Inner))))
    if (std::optional<SelectCounts> Ways = countsFor(Inner, I, RunsAsOften))
      return SelectCounts{Ways->False, Ways->True};
  auto Found = ByCondition.find(Condition);
  if (Found == ByCondition.end())
    return std::nullopt;
  auto *Definition = dyn_cast<Instruction>(Condition);
  for (auto [Old, Select] : Found->second) {
    bool IsHere = (C.F.getBlockNumberEpoch() == C.Old.Epoch &&
                   Old->Block == I.getParent()->getNumber()) ||
                  (Old->IsLocal && Definition &&
                   Definition->getParent() == I.getParent()) ||
                  (Select == &I && C.Pass.Inlines);
    if (std::optional<bool> Same = Old->polarityOf(Condition);
        Same && IsHere && RunsAsOften(Old->total()))
      return SelectCounts{Old->Ways[!*Same], Old->Ways[*Same]};
  }
  return std::nullopt;
}

bool Conditions::inherit(FlowConstraints &D) const {
  bool Found = false;
  for (BasicBlock &BB : C.F) {
    auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
    if (!Branch || !Branch->isConditional() || C.intactBranch(BB).Was)
      continue;
    auto CountsOf = [&](Value *Condition) {
      return countsFor(Condition, *Branch,
                       [&](Count Total) { return D.decides(BB, Total); });
    };
    Value *Condition = Branch->getCondition(), *First = nullptr;
    if (auto Ways = CountsOf(Condition)) {
      Found |= D.state(BB, {D.asFact(Ways->True), D.asFact(Ways->False)});
      continue;
    }
    // The first operand of an and or an or settles part of the flow.
    bool IsOr = match(Condition, m_LogicalOr(m_Value(First), m_Value()));
    if (IsOr || match(Condition, m_LogicalAnd(m_Value(First), m_Value())))
      if (auto Ways = CountsOf(First)) {
        std::array<Count, 2> Floors;
        Floors[!IsOr] = Count::estimated(
            0, D.asFact(IsOr ? Ways->True : Ways->False).floor());
        Found |= D.state(BB, Floors);
      }
  }
  return Found;
}

std::optional<double> Conditions::chanceOf(Value *Condition,
                                           unsigned Depth) const {
  if (auto Found = ByCondition.find(Condition); Found != ByCondition.end())
    for (const Decision *Old : make_first_range(Found->second))
      if (std::optional<bool> Same = Old->polarityOf(Condition);
          Same && Old->total().valueOr(0))
        return double(Old->Ways[!*Same].value()) / double(Old->total().value());

  Value *Left = nullptr, *Right = nullptr;
  if (Depth == 0)
    return std::nullopt;
  if (match(Condition, m_Freeze(m_Value(Left))))
    return chanceOf(Left, Depth - 1);
  if (match(Condition, m_Not(m_Value(Left)))) {
    std::optional<double> Inner = chanceOf(Left, Depth - 1);
    return Inner ? std::optional(1 - *Inner) : std::nullopt;
  }
  bool IsOr = match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)));
  if (!IsOr && !match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right))))
    return std::nullopt;
  std::optional<double> A = chanceOf(Left, Depth - 1),
                        B = chanceOf(Right, Depth - 1);
  if (!A || !B)
    return std::nullopt;
  return IsOr ? *A + *B - (*A * *B) : *A * *B;
}

void Conditions::guessProbabilities() const {
  constexpr unsigned MaxDepth = 6;
  for (BasicBlock &BB : C.F)
    if (auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
        Branch && Branch->isConditional() && !C.intactBranch(BB).Was &&
        readWeights(*Branch).empty())
      if (std::optional<double> Chance =
              chanceOf(Branch->getCondition(), MaxDepth))
        writeProbabilities(*Branch, *Chance, 1 - *Chance);
}

void Conditions::countSelects(FunctionProfile &P) const {
  for (BasicBlock &BB : C.F)
    for (SelectInst &Select : countedSelects(BB)) {
      Count Runs = P.at(BB).isSealed() ? P.count(BB) : P.count(Select);
      auto RunsAsOften = [&](Count Total) {
        return Total.isKnown() && Total.value() == Runs.value();
      };
      SelectCounts Ways = countsFor(Select.getCondition(), Select, RunsAsOften)
                              .value_or(SelectCounts());
      P.at(Select) = Runs.isExact() ? Ways
                                    : SelectCounts{Ways.True.demoted(),
                                                   Ways.False.demoted()};
      balanceSelect(P, Select);
    }
}

} // namespace flowkeep
