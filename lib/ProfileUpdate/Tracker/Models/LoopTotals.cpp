/// \file
/// Conservation says nothing of how often a loop goes round, so slightly wrong
/// probabilities can double its counts. The copies of what was in the old loop,
/// though, should together run about as often as before.

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

SmallVector<std::pair<BasicBlock *, uint64_t>>
correctLoopTotals(const Change &C, const BitVector &IsInvalidated,
                  const FunctionProfile &Guess, FunctionAnalysisManager &FAM) {
  constexpr double Tolerance = 0.03;
  struct Witness {
    std::pair<size_t, uint64_t> Rank;
    BasicBlock *Block;
    uint64_t Wanted;
  };
  MapVector<Loop *, Witness> Best;
  auto CountOf = [&](Instruction *I) {
    return Guess.count(*I->getParent()).value();
  };
  for (const Site &S : C.Old.Sites) {
    ArrayRef<Instruction *> Copies = C.copiesOf(S);
    if (Copies.empty() || !S.Runs.valueOr(0))
      continue;
    Instruction *Busiest =
        *max_element(Copies, [&](Instruction *A, Instruction *B) {
          return CountOf(A) < CountOf(B);
        });
    BasicBlock *BB = Busiest->getParent();
    double Total = 0;
    for (Instruction *I : Copies)
      Total += double(CountOf(I));
    auto Missing = double(S.Runs.value()) - Total;
    if (Guess.count(*BB).isExact() ||
        std::abs(Missing) <= 1 + (Tolerance * Total))
      continue;

    Loop *L = FAM.getResult<LoopAnalysis>(C.F).getLoopFor(BB);
    // Copies of a branch are often folded away, and those of a latch nearly
    // always.
    bool IsSteadyBranch =
        L && isConditionalBranch(*Busiest) && !L->isLoopLatch(BB) &&
        !C.Pass.Vectorises &&
        (Copies.size() > 1 || !IsInvalidated[BB->getNumber()]);
    if (!L || !(C.isAnchor(S) || IsSteadyBranch))
      continue;
    // What runs on few of the trips says little about their number.
    if (CountOf(Busiest) < Guess.count(*L->getHeader()).value() / 2)
      continue;
    double Inside = 0;
    for (Instruction *I : Copies)
      Inside += L->contains(I) ? double(CountOf(I)) : 0;
    if (Inside == 0 || Inside + Missing <= 0)
      continue;
    Witness Own{{Copies.size(), CountOf(Busiest)},
                BB,
                uint64_t(double(CountOf(Busiest)) * (1 + (Missing / Inside)))};
    if (auto [Entry, IsNew] = Best.try_emplace(L, Own);
        !IsNew && Own.Rank > Entry->second.Rank)
      Entry->second = Own;
  }
  SmallVector<std::pair<BasicBlock *, uint64_t>> Corrections;
  for (const Witness &W : make_second_range(Best))
    Corrections.emplace_back(W.Block, W.Wanted);
  return Corrections;
}

} // namespace flowkeep
