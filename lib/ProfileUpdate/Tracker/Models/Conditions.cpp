#include "Profile/Arithmetic.h"
#include "Profile/Network.h"
#include "Profile/Weights.h"
#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/IR/PatternMatch.h"
#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace flowkeep {

Conditions::Conditions(const Change &C) : C(C) {
  for (const OldBranch &T : C.Old.Branches)
    if (T.Condition && T.Condition->getType()->isIntegerTy(1) &&
        T.Counts.size() == 2 && T.total().valueOr(0))
      ByCondition[T.Condition].emplace_back(&T, nullptr);
  for (const auto &[Select, Choice] : C.Old.Selects)
    if (Choice.Condition)
      ByCondition[Choice.Condition].emplace_back(&Choice, Select);
}

/// Equal totals are no proof by themselves: the same condition may be tested in
/// two places. The old decision must also have been made where \p I is.
SmallVector<SelectCounts, 1> Conditions::countsFor(Value *Condition,
                                                   Instruction &I) const {
  SmallVector<SelectCounts, 1> Candidates;
  if (Value *Inner = nullptr; match(Condition, m_Not(m_Value(Inner))))
    for (auto [True, False] : countsFor(Inner, I))
      Candidates.push_back({False, True});
  auto Found = ByCondition.find(Condition);
  if (Found == ByCondition.end())
    return Candidates;
  auto *Definition = dyn_cast<Instruction>(Condition);
  for (auto [Old, Select] : Found->second) {
    bool IsHere = (!C.isNew(*I.getParent()) && Old->Block == blockOf(I)) ||
                  (Old->IsLocal && Definition &&
                   Definition->getParent() == I.getParent()) ||
                  (Select == &I && C.Pass.has(Inlines));
    if (std::optional<bool> Same = Old->polarityOf(Condition); Same && IsHere)
      Candidates.push_back({Old->Counts[!*Same], Old->Counts[*Same]});
  }
  return Candidates;
}

/// The condition of the branch that ends \p BB, unless that is intact.
static Value *newConditionOf(BasicBlock &BB, const Change &C) {
  return isa<BranchInst>(BB.back()) && !C.intactBranch(BB).Was
             ? conditionOf(BB.back())
             : nullptr;
}

void Conditions::derive(FlowConstraints &S) const {
  S.setSource({"conditions"});
  for (BasicBlock &BB : C.F) {
    Value *Condition = newConditionOf(BB, C), *First = nullptr;
    if (!Condition ||
        any_of(countsFor(Condition, BB.back()), [&](SelectCounts Old) {
          return inheritCounts(S, BB.getNumber(), add(Old.True, Old.False),
                               {Old.True, Old.False});
        }))
      continue;
    bool IsOr = match(Condition, m_LogicalOr(m_Value(First), m_Value()));
    if (IsOr || match(Condition, m_LogicalAnd(m_Value(First), m_Value())))
      for (SelectCounts Old : countsFor(First, BB.back()))
        inheritFloor(S, BB.getNumber(), Old, IsOr);
  }
}

std::optional<double> Conditions::chanceOf(Value *Condition,
                                           unsigned Depth) const {
  if (auto Found = ByCondition.find(Condition); Found != ByCondition.end())
    for (const Decision *Old : make_first_range(Found->second))
      if (std::optional<bool> Same = Old->polarityOf(Condition);
          Same && Old->total().valueOr(0))
        return double(Old->Counts[!*Same].value()) /
               double(Old->total().value());

  if (auto *Constant = dyn_cast<ConstantInt>(Condition))
    return Constant->isOne();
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

void Conditions::suggest(FlowConstraints &S) const {
  S.setSource({"conditions"});
  for (BasicBlock &BB : C.F)
    if (Value *Condition = newConditionOf(BB, C);
        Condition && !S.priorOf(BB.getNumber()) &&
        readWeights(BB.back()).empty())
      if (std::optional<double> Chance =
              chanceOf(Condition, SearchLimits::ConditionDepth))
        S.prior(BB.getNumber(), {*Chance, 1 - *Chance});
}

void Conditions::countSelects(FunctionProfile &P) const {
  for (BasicBlock &BB : C.F)
    for (SelectInst &Select : countedSelects(BB)) {
      Count Runs = P.at(BB).isSealed() ? P.count(BB) : P.count(Select);
      SelectCounts Arms;
      for (SelectCounts Old : countsFor(Select.getCondition(), Select))
        if (Count Total = add(Old.True, Old.False);
            Total.isKnown() && Total.value() == Runs.value() &&
            !Arms.True.isKnown())
          Arms = Old;
      if (!Arms.True.isKnown() && readWeights(Select).empty())
        if (std::optional<double> Chance =
                chanceOf(Select.getCondition(), SearchLimits::ConditionDepth)) {
          Arms.True = Count::estimated(uint64_t(
              std::round(*Chance * static_cast<long double>(Runs.value()))));
          Arms.False = subtract(Runs, Arms.True);
        }
      P.at(Select) = Runs.isExact() ? Arms
                                    : SelectCounts{Arms.True.demoted(),
                                                   Arms.False.demoted()};
      balanceSelect(P, Select);
    }
}

} // namespace flowkeep
