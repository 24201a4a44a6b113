#include "ProfileUpdate/Tracker/Change.h"
#include "Evidence/Evidence.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace flowkeep {

Change::Change(Function &F, const Snapshot &Old, const TagPool &Tags,
               const PassInfo &Pass, FunctionAnalysisManager &FAM)
    : F(F), Old(Old), Tags(Tags), Pass(Pass), FAM(FAM),
      Known(Evidence::of(F, FAM)), Blocks(F.getMaxBlockNumber()),
      Copies(Old.Sites.size()), Intacts(Blocks.size()) {
  unsigned NumBlocks = 0;
  for (BasicBlock &BB : F) {
    ++NumBlocks;
    Blocks[BB.getNumber()] = &BB;
    for (Instruction &I : BB) {
      if (!isSite(I))
        continue;
      if (const Site *S = siteOf(I)) {
        Copies[S - Old.Sites.data()].push_back(&I);
      } else {
        Untagged.push_back(&I);
        Appeared.insert(kindOf(I));
      }
    }
  }
  for (auto [S, Found] : zip(Old.Sites, Copies))
    if (Found.empty() && !S.Runs.isExactZero())
      Vanished.insert(S.Kind);
  for (auto [S, Found] : zip(Old.Sites, Copies))
    if (S.BranchIndex != NoIndex && Found.size() == 1 &&
        isConditionalBranch(*Found.front()) && !mayHaveAbsorbed(S))
      Intacts[Found.front()->getParent()->getNumber()] =
          match(*Found.front(), Old.Branches[S.BranchIndex]);

  findShiftedLoops();
  KeepsShape =
      ShiftedLoops.empty() && NumBlocks == Old.NumBlocks &&
      F.getEntryBlock().getNumber() == Old.EntryBlock && keepsLeaksInPlace() &&
      all_of(F, [&](BasicBlock &BB) {
        if (isNew(BB) || Old.Jumps[BB.getNumber()] != jumpOf(BB))
          return false;
        const Intact &T = intactBranch(BB);
        return !isConditionalBranch(*BB.getTerminator()) ||
               (T.Was && T.Was->Block == BB.getNumber() &&
                T.OldIndex.size() == T.Was->Counts.size() &&
                all_of(zip(successors(&BB), T.OldIndex), [&](auto Pair) {
                  auto [Succ, Index] = Pair;
                  return Index != NoIndex &&
                         T.Was->Successors[Index] == Succ->getNumber();
                }));
      });
}

bool Change::keepsLeaksInPlace() const {
  return all_of(Old.Sites, [&](const Site &S) {
    return (!S.Leaks && !S.Gains) || (copiesOf(S).size() == 1 &&
                                      blockOf(*copiesOf(S).front()) == S.Block);
  });
}

/// Such a loop has another header, or the pass made blocks and either changed
/// the header's phis or copied an instruction that it steps by.
void Change::findShiftedLoops() {
  if (Pass.has(Inlines | OnlySplits))
    return;
  bool MadeBlocks = F.getMaxBlockNumber() != Old.Jumps.size();
  bool MadeCopies =
      any_of(Copies, [](const auto &Found) { return Found.size() > 1; });
  auto IsShifted = [&](const BasicBlock &BB) {
    if (!BB.hasNPredecessorsOrMore(2))
      return false;
    if (isNew(BB) || !Old.Joins[BB.getNumber()])
      return true;
    return MadeBlocks && (Old.Joins[BB.getNumber()] != joinOf(BB) ||
                          (MadeCopies && BB.phis().empty()));
  };
  if (none_of(F, IsShifted))
    return;
  FindFunctionBackedges(F, ShiftedLoops);
  erase_if(ShiftedLoops,
           [&](auto BackEdge) { return !IsShifted(*BackEdge.second); });
}

bool Change::isNew(const BasicBlock &BB) const {
  return F.getBlockNumberEpoch() != Old.Epoch || !Old.hadBlock(BB.getNumber());
}

const OldBranch *Change::oldBranchOf(const BasicBlock &BB) const {
  unsigned Index = isNew(BB) ? NoIndex : Old.BranchOfBlock[BB.getNumber()];
  return Index == NoIndex ? nullptr : &Old.Branches[Index];
}

ArrayRef<Count> Change::oldCounts(const BasicBlock &BB) const {
  const OldBranch *Was = oldBranchOf(BB);
  return Was ? Was->Counts : ArrayRef<Count>();
}

const Site *Change::siteOf(const Instruction &I) const {
  TagPool::Tag Tag = Tags.read(I);
  return Tag.Owner == Tags.owner() && Tag.Site < Old.Sites.size()
             ? &Old.Sites[Tag.Site]
             : nullptr;
}

const OldBranch *Change::branchCopiedTo(const BasicBlock &BB) const {
  const Site *S = siteOf(*BB.getTerminator());
  return S && S->BranchIndex != NoIndex ? &Old.Branches[S->BranchIndex]
                                        : nullptr;
}

bool Change::isAnchor(const Site &S) const {
  ArrayRef<Instruction *> Found = copiesOf(S);
  if (S.Hold == Firmness::None || Found.empty())
    return false;
  // In a cycle of calls, a copy of a call can come back as the call is inlined.
  if (Pass.has(Inlines))
    return Found.size() == 1 && !S.Callee;
  // An untagged instruction of its kind may be a copy that lost its tag.
  if (Appeared.contains(S.Kind) ||
      (S.Hold == Firmness::Weak && !Pass.has(KeepsMeaning)))
    return false;
  const BasicBlock &Home = *Found.front()->getParent();
  if (Found.size() == 1 && !isNew(Home) && Home.getNumber() == S.Block)
    return true;
  // One that has vanished may have been merged into a copy of this.
  return !Vanished.contains(S.Kind) &&
         (S.Hold == Firmness::Firm || Pass.has(KeepsStores));
}

static Change::Intact matchCases(SwitchInst &Switch, const OldBranch &Was) {
  DenseMap<ConstantInt *, unsigned> IndexOf;
  for (auto [Index, Constant] : drop_begin(enumerate(Was.Constants)))
    IndexOf[Constant] = Index;
  Change::Intact Result{
      &Was, {Switch.getNumSuccessors() == Was.Counts.size() ? 0 : NoIndex}};
  for (auto Case : Switch.cases())
    Result.OldIndex.push_back(IndexOf.lookup_or(Case.getCaseValue(), NoIndex));
  return is_contained(drop_begin(Result.OldIndex), NoIndex) ? Change::Intact()
                                                            : Result;
}

Change::Intact Change::match(Instruction &Terminator,
                             const OldBranch &Was) const {
  Value *Condition = conditionOf(Terminator);
  std::optional<bool> Polarity = Was.polarityOf(Condition);
  auto Leads = [&](auto &&Numbers) {
    return F.getBlockNumberEpoch() == Old.Epoch &&
           equal(
               successors(&Terminator), Numbers,
               [](BasicBlock *BB, unsigned N) { return BB->getNumber() == N; });
  };
  auto Straight = [&] {
    return Intact{&Was, to_vector<2>(seq<unsigned>(Was.Counts.size()))};
  };
  // Unswitching hoists a branch out of code that may never have run, and gives
  // it new targets.
  if (Pass.has(RunsLoopPasses) &&
      Terminator.getParent()->getNumber() != Was.Block &&
      none_of(successors(&Terminator), [&](BasicBlock *Succ) {
        return is_contained(Was.Successors, Succ->getNumber());
      }))
    return {};
  auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  if (Switch && Polarity)
    return *Polarity ? matchCases(*Switch, Was) : Intact();
  if (Terminator.getNumSuccessors() != Was.Counts.size())
    return {};
  if (isa<IndirectBrInst>(Terminator))
    return Leads(Was.Successors) ? Straight() : Intact();
  if (!Condition || Pass.has(Inlines))
    return Straight();

  bool Same = Leads(Was.Successors),
       Swapped = isa<BranchInst>(Terminator) && Leads(reverse(Was.Successors));
  if (Polarity && Same == Swapped)
    return *Polarity ? Straight() : Intact{&Was, {1, 0}};
  // Loop passes make a loop without effects leave on its first trip, by a
  // branch that is computed ahead of it.
  auto *Definition = dyn_cast<Instruction>(Condition);
  bool IsLocal =
      Definition && Definition->getParent() == Terminator.getParent();
  if (Same == Swapped ||
      !(Polarity ||
        (Pass.has(KeepsMeaning) && (IsLocal || !Pass.has(RunsLoopPasses)))))
    return {};
  Intact Result = Same ? Straight() : Intact{&Was, {1, 0}};
  if (std::optional<unsigned> Only = constantSuccessor(Terminator))
    for (auto [Index, OldIndex] : enumerate(Result.OldIndex))
      if (Index != *Only && !Was.Counts[OldIndex].isExactZero())
        return {};
  return Result;
}

SmallVector<Count, 2> Change::Intact::counts() const {
  SmallVector<Count, 2> Counts;
  for (unsigned Index : OldIndex)
    Counts.push_back(Index == NoIndex ? Count::unknown() : Was->Counts[Index]);
  return Counts;
}

} // namespace flowkeep
