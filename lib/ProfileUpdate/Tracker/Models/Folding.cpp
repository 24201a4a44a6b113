#include "ProfileUpdate/Tracker/Models/Folding.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace flowkeep {

using Flows = SmallVector<double, 2>;

static Flows flowsOf(ArrayRef<Count> Counts) {
  return map_to_vector<2>(Counts, [](Count C) { return double(C.valueOr(0)); });
}

void FoldedCopies::adopt(Snapshot &Body, Originals &Own) {
  bool IsAsLoaded = Own.empty();
  Own.resize(Body.Jumps.size());
  for (Site &S : Body.Sites)
    if (S.BranchIndex != NoIndex && !S.IsCall) {
      if (!Own[S.Block] && !S.Runs.isExactZero()) {
        Own[S.Block] = Balance.add(Body.Branches[S.BranchIndex].Counts.size());
        // A branch that a pass has made since has had its counts guessed.
        Own[S.Block].IsShare = !IsAsLoaded;
      }
      S.Original = Own[S.Block];
    }
}

Originals FoldedCopies::carry(const Change &C, const FunctionProfile &Now) {
  Originals Own(C.F.getMaxBlockNumber());
  for (const Site &Old : C.Old.Sites) {
    if (!Old.Original || C.copiesOf(Old).size() != 1)
      continue;
    BasicBlock &BB = *C.copiesOf(Old).front()->getParent();
    ArrayRef<unsigned> Order = C.intactBranch(BB).OldIndex;
    if (Order == ArrayRef<unsigned>{1, 0} && Old.Original.NumEdges == 2)
      Own[BB.getNumber()] = Old.Original.swapped();
    else if (equal(Order, seq(Old.Original.NumEdges)))
      Own[BB.getNumber()] = Old.Original;
  }
  for (Instruction *I : C.Untagged)
    if (const Site *Source = I->isTerminator() ? C.inlinedSiteOf(*I) : nullptr;
        Source && Source->Original.NumEdges == I->getNumSuccessors()) {
      OriginalBranch &Copy = Own[blockOf(*I)] = Source->Original;
      Copy.IsShare |=
          Now.count(*I->getParent()).value() != Source->Runs.valueOr(0);
    }
  return Own;
}

namespace {

/// Finds how often each old edge is now thought to run, from the top down.
class OldFlow {
public:
  OldFlow(const Snapshot &Old, FoldedCopies::CopiesFn CopiesOf,
          const FunctionProfile &Now)
      : Old(Old), CopiesOf(CopiesOf), Now(Now),
        FirstSites(Old.Jumps.size(), NoIndex), Arrivals(Old.Jumps.size()) {
    for (unsigned Index : reverse(seq<unsigned>(Old.Sites.size())))
      FirstSites[Old.Sites[Index].Block] = Index;
    expect(Old.EntryBlock);
    for (const OldBranch &Was : Old.Branches)
      for (unsigned Succ : Was.Successors)
        expect(Succ);
  }

  void arrive(unsigned Block, double Flow) {
    if (unsigned Next = Old.NextBranches[Block]; Next < Nowhere) {
      Arrivals[Next].Flow += Flow;
      --Arrivals[Next].NumMissing;
    }
  }

  /// From the counts of the copies of the branch.
  Flows ofCopies(ArrayRef<Instruction *> Copies, const OldBranch &Was) const {
    Flows Taken(Was.Counts.size());
    for (Instruction *I : Copies) {
      if (!I->isTerminator() || I->getNumSuccessors() != Taken.size())
        return {};
      bool IsSwapped = Was.polarityOf(conditionOf(*I)) == false;
      for (auto [Index, Sum] : enumerate(Taken))
        Sum +=
            double(Now.count(Edge{I->getParent(), unsigned(Index) ^ IsSwapped})
                       .value());
    }
    return Taken;
  }

  /// From the copies of what lay in its successors. Those that tell nothing
  /// share the rest as they did.
  Flows ofSuccessors(const OldBranch &Was) const {
    if (Arrivals[Was.Block].NumMissing)
      return {};
    Flows Taken = flowsOf(Was.Counts);
    double Rest = Arrivals[Was.Block].Flow, Open = 0;
    SmallVector<double *> Silent;
    for (auto [Succ, Flow] : zip(Was.Successors, Taken))
      if (std::optional<double> Runs = runsOf(Succ)) {
        Rest -= Flow = *Runs;
      } else {
        Open += Flow;
        Silent.push_back(&Flow);
      }
    for (double *Flow : Silent)
      *Flow = std::max(Rest, 0.0) *
              (Open > 0 ? *Flow / Open : 1 / double(Silent.size()));
    return Taken;
  }

private:
  void expect(unsigned Block) {
    if (unsigned Next = Old.NextBranches[Block]; Next < Nowhere)
      ++Arrivals[Next].NumMissing;
  }

  std::optional<double> runsOf(unsigned Block) const {
    unsigned Index = FirstSites[Block];
    if (Old.Joins[Block] || Index == NoIndex)
      return std::nullopt;
    // A branch with no copy may have been folded in its turn.
    if (CopiesOf(Index).empty() && Old.Sites[Index].BranchIndex != NoIndex &&
        !Old.Sites[Index].IsCall)
      return std::nullopt;
    double Runs = 0;
    for (Instruction *I : CopiesOf(Index))
      Runs += double(Now.count(*I->getParent()).value());
    return Runs;
  }

  struct Arrival {
    double Flow = 0;
    unsigned NumMissing = 0;
  };
  const Snapshot &Old;
  FoldedCopies::CopiesFn CopiesOf;
  const FunctionProfile &Now;
  std::vector<unsigned> FirstSites;
  /// By the block of a branch.
  std::vector<Arrival> Arrivals;
};

} // namespace

void FoldedCopies::noteFolds(const Snapshot &Old, Count Calls, size_t NumBodies,
                             CopiesFn CopiesOf, const FunctionProfile &Now) {
  auto IsFolded = [&](unsigned Index) {
    const Site &S = Old.Sites[Index];
    if (!S.Original || !S.Runs.valueOr(0))
      return false;
    ArrayRef<Instruction *> Copies = CopiesOf(Index);
    // In place, a branch whose condition lives on has only become a select.
    const Value *Condition = Old.Branches[S.BranchIndex].Condition;
    if (Copies.size() < NumBodies)
      return !isa_and_present<Instruction>(Condition) ||
             !cast<Instruction>(Condition)->getParent() ||
             cast<Instruction>(Condition)->getFunction() != &Now.function();
    return Copies.size() == NumBodies && any_of(Copies, [](Instruction *I) {
             return constantSuccessor(*I).has_value();
           });
  };
  if (none_of(seq<unsigned>(Old.Sites.size()), IsFolded))
    return;
  OldFlow Flow(Old, CopiesOf, Now);
  Flow.arrive(Old.EntryBlock, double(Calls.valueOr(0)));
  for (auto [Index, S] : enumerate(Old.Sites)) {
    if (S.BranchIndex == NoIndex)
      continue;
    const OldBranch &Was = Old.Branches[S.BranchIndex];
    Flows Taken = CopiesOf(Index).size() >= NumBodies
                      ? Flow.ofCopies(CopiesOf(Index), Was)
                      : Flow.ofSuccessors(Was);
    if (S.Runs.isExactZero())
      Taken.assign(Was.Counts.size(), 0);
    for (auto [Succ, Part] : zip(Was.Successors, Taken))
      Flow.arrive(Succ, Part);
    if (!Taken.empty() && IsFolded(Index))
      Balance.noteShift(S.Original, flowsOf(Was.Counts), Taken);
  }
}

/// Calls \p Fn with each branch of \p P that has an original, and its counts.
template <typename FnT>
static void forEachCopy(const FunctionProfile &P, const Originals &Own,
                        FnT Fn) {
  for (const BasicBlock &BB : P.function())
    if (BB.getNumber() < Own.size() && Own[BB.getNumber()])
      Fn(BB.getNumber(), Own[BB.getNumber()], P.counts(BB).Edges);
}

void FoldedCopies::noteRefit(const FunctionProfile &P, const Originals &Own,
                             function_ref<void()> Refit) {
  std::vector<Flows> Before(Own.size());
  forEachCopy(P, Own, [&](BlockId Block, OriginalBranch, ArrayRef<Count> Now) {
    Before[Block] = flowsOf(Now);
  });
  Refit();
  forEachCopy(P, Own,
              [&](BlockId Block, OriginalBranch From, ArrayRef<Count> Now) {
                Balance.noteShift(From, Before[Block], flowsOf(Now));
              });
}

void FoldedCopies::count(const FunctionProfile &P, const Originals &Own) {
  forEachCopy(P, Own, [&](BlockId, OriginalBranch From, ArrayRef<Count> Now) {
    Balance.count(From, Now);
  });
}

std::vector<std::pair<BlockId, SmallVector<Measured, 2>>>
FoldedCopies::corrections(const FunctionProfile &P,
                          const Originals &Own) const {
  std::vector<std::pair<BlockId, SmallVector<Measured, 2>>> Found;
  forEachCopy(P, Own,
              [&](BlockId Block, OriginalBranch From, ArrayRef<Count> Now) {
                if (SmallVector<Measured, 2> Due = Balance.correct(From, Now);
                    !Due.empty())
                  Found.emplace_back(Block, std::move(Due));
              });
  return Found;
}

} // namespace flowkeep
