/// \file
/// Where each part of a function came from, after one run of a pass.
///
/// This is the tracker's general mechanism. It finds *anchors*, instructions
/// whose copies run together as often as the original did, and *intact
/// branches*, which still decide the same thing. An intact branch keeps its
/// counts unless it lies where flow may have been diverted: between changed
/// edges, with no anchor on the way. docs/tracker.md has the argument.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_CHANGE_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_CHANGE_H

#include "ProfileUpdate/Tracker/PassTable.h"
#include "ProfileUpdate/Tracker/Snapshot.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/TinyPtrVector.h"
#include "llvm/Analysis/LoopInfo.h"

namespace flowkeep {

class Evidence;

/// A loop whose exiting branch always lets it run `Trips` times.
struct CountedLoop {
  Edge Stay;
  uint64_t Trips;
};

inline BlockId blockOf(const llvm::Instruction &I) {
  return I.getParent()->getNumber();
}

class Change : public PassChange {
public:
  Change(llvm::Function &F, const Snapshot &Old, const TagPool &Tags,
         const PassInfo &Pass, llvm::FunctionAnalysisManager &FAM);

  llvm::Function &function() const override { return F; }
  bool isNew(const llvm::BasicBlock &BB) const override;
  bool hasNewTerminator(const llvm::BasicBlock &BB) const override {
    return !siteOf(BB.back());
  }
  llvm::ArrayRef<Count> oldCounts(const llvm::BasicBlock &BB) const override;

  llvm::BasicBlock &block(BlockId Number) const { return *Blocks[Number]; }
  /// Whether a block still has this number.
  bool hasBlock(BlockId Number) const {
    return Number < Blocks.size() && Blocks[Number];
  }
  llvm::LoopInfo &loops() const { return FAM.getResult<llvm::LoopAnalysis>(F); }

  /// The old site that \p I is a copy of, or null.
  const Site *siteOf(const llvm::Instruction &I) const;
  /// The callee's site that \p I was inlined from, or null.
  const Site *inlinedSiteOf(const llvm::Instruction &I) const {
    return FindInlinedSite ? FindInlinedSite(Tags.read(I)) : nullptr;
  }
  /// The old branch that \p BB ended in, or null.
  const OldBranch *oldBranchOf(const llvm::BasicBlock &BB) const;
  /// The old branch that the terminator of \p BB is a copy of, or null.
  const OldBranch *branchCopiedTo(const llvm::BasicBlock &BB) const;
  llvm::ArrayRef<llvm::Instruction *> copiesOf(const Site &S) const {
    return Copies[&S - Old.Sites.data()];
  }
  /// Whether the copies of \p S run, together, as often as it did.
  bool isAnchor(const Site &S) const;

  /// Whether another call, which is gone, may have been merged into \p S.
  bool mayHaveAbsorbed(const Site &S) const {
    return S.IsCall && !Pass.has(Inlines) && Vanished.contains(S.Kind);
  }

  struct Intact {
    const OldBranch *Was = nullptr;
    /// For each successor, the old one, or `NoIndex` for a switch's default
    /// that has taken over other cases.
    llvm::SmallVector<unsigned, 2> OldIndex;

    llvm::SmallVector<Count, 2> counts() const;
  };
  /// `Was` is null unless \p BB ends in an intact branch.
  const Intact &intactBranch(const llvm::BasicBlock &BB) const {
    return Intacts[BB.getNumber()];
  }

  /// No block was added or removed, no leak has moved, and every branch is
  /// intact and leads where it did.
  bool keepsShape() const { return KeepsShape; }

  /// Records a loop that looks as it did, but makes another number of trips.
  void addRecounted(CountedLoop Loop) {
    RecountedLoops.push_back(Loop);
    ShiftedLoops.emplace_back(Loop.Stay.From, Loop.Stay.target());
    KeepsShape = false;
  }

  llvm::Function &F;
  const Snapshot &Old;
  const TagPool &Tags;
  const PassInfo &Pass;
  llvm::FunctionAnalysisManager &FAM;
  /// Null if there is none for this function.
  Evidence *const Known;
  std::function<const Site *(TagPool::Tag)> FindInlinedSite;
  /// Sites with no tag, or with that of another function.
  llvm::SmallVector<llvm::Instruction *, 0> Untagged;

  /// The back edges of loops that may make other trips than they did. A trip
  /// that is peeled, unrolled or rotated out can leave the branches as they
  /// were.
  llvm::SmallVector<
      std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>, 0>
      ShiftedLoops;
  std::vector<CountedLoop> RecountedLoops;

private:
  bool keepsLeaksInPlace() const;
  void findShiftedLoops();
  Intact match(llvm::Instruction &Terminator, const OldBranch &Was) const;

  std::vector<llvm::BasicBlock *> Blocks;
  std::vector<llvm::TinyPtrVector<llvm::Instruction *>> Copies;
  std::vector<Intact> Intacts;
  llvm::DenseSet<uint64_t> Appeared;
  llvm::DenseSet<uint64_t> Vanished;
  bool KeepsShape;
};

} // namespace flowkeep

#endif
