/// \file
/// An intact branch keeps its counts unless flow may have been diverted around
/// or through it. Blocks that only jump on are looked through, so splitting and
/// merging them raises no doubt.

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "ProfileUpdate/Tracker/Tuning.h"

using namespace llvm;

namespace flowkeep {

/// \p BB and the blocks that it jumps on to, up to a limit.
static SmallVector<BasicBlock *, 4> jumpsFrom(BasicBlock *BB) {
  SmallVector<BasicBlock *, 4> Blocks;
  for (; BB && Blocks.size() != SearchLimits::ThreadedJumps;
       BB = BB->getSingleSuccessor())
    Blocks.push_back(BB);
  return Blocks;
}

/// The one successor of \p Branch whose way the way from \p Start joins first,
/// or `NoIndex`.
static unsigned successorJoinedBy(BasicBlock &Start, BasicBlock &Branch) {
  if (succ_size(&Branch) > SearchLimits::ThreadedSuccessors)
    return NoIndex;
  for (BasicBlock *Step : jumpsFrom(&Start)) {
    SmallVector<unsigned, 2> Joined;
    for (auto [Index, Succ] : enumerate(successors(&Branch)))
      if (is_contained(jumpsFrom(Succ), Step))
        Joined.push_back(Index);
    if (!Joined.empty())
      return Joined.size() == 1 ? Joined.front() : NoIndex;
  }
  return NoIndex;
}

namespace {

class Marks {
public:
  explicit Marks(const Change &C)
      : C(C), HomeOfBranch(C.Old.Branches.size(), NoIndex),
        Next(findNextBranches(C.F)), Likely(Next.size()), Rejoins(Next.size()),
        Left(C.Old.Jumps.size()) {
    for (BasicBlock &BB : C.F)
      if (const OldBranch *Was = C.intactBranch(BB).Was)
        HomeOfBranch[Was - C.Old.Branches.data()] = BB.getNumber();
    for (auto [Latch, Header] : C.ShiftedLoops) {
      markNewEdge(C.block(Header->getNumber()));
      const BasicBlock *Last =
          succ_size(Latch) == 1 ? Latch->getSinglePredecessor() : Latch;
      Likely.set((Last ? Last : Latch)->getNumber());
    }
    compare(nullptr, C.Old.EntryBlock, C.F.getEntryBlock());
    for (BasicBlock &BB : C.F)
      if (isConditionalBranch(*BB.getTerminator()))
        compareEdgesOf(BB);
    markMovedLeaks();
    for (auto [Was, Home] : zip(C.Old.Branches, HomeOfBranch))
      if (Home == NoIndex)
        for (auto [Succ, Taken] : zip(Was.Successors, Was.Counts))
          if (!Taken.isExactZero())
            markOldEdge(Succ);
  }

  /// Diverted flow is the same flow, so it cannot pass an anchor that has one
  /// copy. Returns the blocks that it can get to from \p Work.
  BitVector spread(SmallVector<BasicBlock *> Work, bool Forwards) const {
    BitVector Seen(Next.size());
    while (!Work.empty()) {
      BasicBlock *BB = Work.pop_back_val();
      if (Seen[BB->getNumber()] || (Forwards && Anchored[BB->getNumber()]))
        continue;
      Seen.set(BB->getNumber());
      if (Forwards)
        append_range(Work, successors(BB));
      else if (!Anchored[BB->getNumber()])
        append_range(Work, predecessors(BB));
    }
    return Seen;
  }

  void findAnchors() {
    Anchored.resize(Next.size());
    for (const Site &S : C.Old.Sites) {
      if (!C.isAnchor(S) || C.copiesOf(S).size() != 1)
        continue;
      // It vouches for the branch below it only if that is the one that was
      // there.
      BasicBlock &BB = *C.copiesOf(S).front()->getParent();
      const OldBranch *Was = C.intactBranch(BB).Was;
      if (!Was || Was->Block == S.Block)
        Anchored.set(BB.getNumber());
    }
    for (unsigned Block : Leaking)
      Anchored.reset(Block);
  }

  const Change &C;
  std::vector<unsigned> HomeOfBranch;
  std::vector<unsigned> Next;
  BitVector Anchored;
  BitVector Likely;
  /// Where changed edges end, and where they start.
  SmallVector<BasicBlock *> Arrivals;
  SmallVector<BasicBlock *> Departures;
  DenseMap<unsigned, SmallVector<unsigned, 2>> Threaded;

private:
  /// The block that now holds the branch that the old block led to.
  unsigned whereNow(unsigned OldBlock) const {
    unsigned Block = C.Old.NextBranches[OldBlock];
    return Block >= Nowhere ? Block : HomeOfBranch[C.Old.BranchOfBlock[Block]];
  }

  void markArrival(unsigned Block) {
    if (Block < Nowhere) {
      Arrivals.push_back(&C.block(Block));
    } else if (Block != NoIndex && !std::exchange(ExitsMarked, true)) {
      for (BasicBlock &BB : C.F)
        if (succ_empty(&BB))
          Departures.push_back(&BB);
    }
  }

  /// The flow that it had may have been merged into another way there.
  void markOldEdge(unsigned Target) {
    markArrival(whereNow(Target));
    for (unsigned Block = Target; Block < Nowhere && !Left[Block];
         Block = C.Old.Jumps[Block]) {
      Left.set(Block);
      if (C.hasBlock(Block))
        append_range(Departures, predecessors(&C.block(Block)));
    }
  }

  /// The flow on it may rejoin its old way at any block up to the next branch.
  void markNewEdge(BasicBlock &Target) {
    markArrival(Next[Target.getNumber()]);
    for (BasicBlock *BB = &Target; BB && !Rejoins[BB->getNumber()];
         BB = BB->getSingleSuccessor()) {
      Rejoins.set(BB->getNumber());
      append_range(Departures, predecessors(BB));
    }
  }

  /// A call that has been hoisted above a branch leaks before that is decided.
  void markMovedLeaks() {
    SmallDenseMap<uint64_t, SmallVector<unsigned, 1>> Vanished;
    auto MarkIfMoved = [&](Instruction *Call, unsigned From) {
      if (whereNow(From) == Next[blockOf(*Call)])
        return;
      markOldEdge(From);
      markNewEdge(*Call->getParent());
      Departures.push_back(Call->getParent());
      Leaking.push_back(blockOf(*Call));
    };
    for (const Site &S : C.Old.Sites) {
      if (!S.Leaks && !S.Gains)
        continue;
      for (Instruction *Copy : C.copiesOf(S))
        MarkIfMoved(Copy, S.Block);
      if (C.copiesOf(S).empty() && Vanished[S.Kind].size() < 2)
        Vanished[S.Kind].push_back(S.Block);
    }
    if (Vanished.empty())
      return;
    // One that has vanished may have been merged into another that has moved.
    auto MarkHeir = [&](Instruction *Call) {
      for (unsigned From : Vanished.lookup(kindOf(*Call)))
        MarkIfMoved(Call, From);
    };
    for_each(C.Untagged, MarkHeir);
    for (const Site &S : C.Old.Sites)
      for (Instruction *Copy : C.copiesOf(S))
        if (S.IsCall && whereNow(S.Block) != Next[blockOf(*Copy)])
          MarkHeir(Copy);
  }

  void compare(BasicBlock *From, unsigned OldTarget, BasicBlock &Target) {
    unsigned Before = whereNow(OldTarget), After = Next[Target.getNumber()];
    if (Before == After)
      return;
    if (Before < Nowhere) {
      Likely.set(Before);
      Threaded[Before].push_back(successorJoinedBy(Target, C.block(Before)));
    }
    markOldEdge(OldTarget);
    markNewEdge(Target);
    if (From)
      Departures.push_back(From);
  }

  void compareEdgesOf(BasicBlock &BB) {
    const Change::Intact &T = C.intactBranch(BB);
    if (!T.Was)
      Departures.push_back(&BB);
    for (auto [Index, Succ] : enumerate(successors(&BB))) {
      if (!T.Was)
        markNewEdge(*Succ);
      else if (T.OldIndex[Index] == NoIndex)
        compare(&BB, T.Was->Successors[0], *Succ);
      else if (!T.Was->Counts[T.OldIndex[Index]].isExactZero())
        compare(&BB, T.Was->Successors[T.OldIndex[Index]], *Succ);
    }
    // Cases that a switch has lost now go where its default does.
    if (T.Was && T.OldIndex.front() == NoIndex) {
      BitVector Kept(T.Was->Successors.size());
      for (unsigned Index : T.OldIndex)
        if (Index != NoIndex)
          Kept.set(Index);
      for (auto [Index, Succ, Taken] :
           enumerate(T.Was->Successors, T.Was->Counts))
        if (!Kept[Index] && !Taken.isExactZero())
          compare(&BB, Succ, *BB.getTerminator()->getSuccessor(0));
    }
  }

  /// The blocks that a leak has moved to.
  SmallVector<unsigned> Leaking;
  BitVector Rejoins;
  BitVector Left;
  bool ExitsMarked = false;
};

} // namespace

/// Sets how far each of \p Branches is in doubt.
static void markDiversions(const Change &C,
                           MutableArrayRef<IntactBranch> Branches) {
  Marks Changed(C);
  if (Changed.Arrivals.empty())
    return;
  Changed.findAnchors();
  BitVector Possible = Changed.spread(Changed.Arrivals, /*Forwards=*/true);
  Possible &= Changed.spread(Changed.Departures, /*Forwards=*/false);
  for (Edge Usual : findUnswitchedBranches(C))
    Changed.Likely.set(Usual.From->getNumber());

  // A branch gains flow only by being merged with one that has the same targets
  // or condition, or that looked like it and has vanished with its condition.
  DenseSet<ArrayRef<unsigned>> Merged;
  DenseSet<const Value *> MergedConditions;
  DenseSet<std::pair<unsigned, const Value *>> MergedLikenesses;
  for (const Site &S : C.Old.Sites)
    if (S.BranchIndex != NoIndex && C.copiesOf(S).empty() &&
        !S.Runs.isExactZero() && !C.Old.Branches[S.BranchIndex].Condition &&
        !S.IsCall)
      MergedLikenesses.insert(C.Old.Branches[S.BranchIndex].Likeness);
  for (auto [Was, Home] : zip(C.Old.Branches, Changed.HomeOfBranch))
    if (Home == NoIndex && !Was.total().isExactZero()) {
      Merged.insert(Was.Successors);
      MergedConditions.insert(Was.Condition);
    }
  for (IntactBranch &Branch : Branches) {
    if (!Possible[Branch.Block])
      continue;
    BasicBlock &BB = C.block(Branch.Block);
    const OldBranch &Was = *C.intactBranch(BB).Was;
    Branch.Diversion =
        Changed.Likely[Branch.Block] || C.Pass.has(Vectorises | Unrolls)
            ? IntactBranch::Likely
            : IntactBranch::Possible;
    Branch.OnlyLoses = C.Pass.has(KeepsMeaning) &&
                       !Merged.contains(Was.Successors) &&
                       !MergedConditions.contains(Was.Condition) &&
                       !MergedLikenesses.contains(Was.Likeness) &&
                       Was.polarityOf(conditionOf(BB.back()));
    if (auto To = Changed.Threaded.lookup(Branch.Block);
        C.Pass.has(ThreadsBlindly) && !is_contained(To, NoIndex))
      Branch.ThreadedTo = std::move(To);
  }
}

std::vector<IntactBranch> findIntactBranches(const Change &C) {
  std::vector<IntactBranch> Branches;
  Branches.reserve(C.Old.Branches.size());
  for (BasicBlock &BB : C.F)
    if (const Change::Intact &T = C.intactBranch(BB); T.Was) {
      OriginalBranch From = C.siteOf(BB.back())->Original;
      Branches.push_back({BB.getNumber(), T.counts(), T.Was->total()});
      Branches.back().IsShare = !From || From.IsShare;
    }
  // Inlining puts code into the caller's blocks, and diverts nothing.
  if (!C.Pass.has(Inlines))
    markDiversions(C, Branches);
  return Branches;
}

} // namespace flowkeep
