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

#include "ProfileUpdate/Tracker/Snapshot.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/TinyPtrVector.h"

namespace flowkeep {

class Evidence;

/// What is known of a pass besides its result.
struct PassTraits {
  static PassTraits of(llvm::StringRef ClassName, bool IsStock,
                       bool IsFunctionPass);

  llvm::StringRef Name;
  /// If it replaces a condition but keeps the successors, it keeps the meaning.
  bool IsStock = false;
  /// It moves a store only along with its block, or drops the store's tag.
  bool KeepsStores = false;
  /// It adds blocks and phis, but runs no code more or less often.
  bool OnlySplits = false;
  /// It removes a call with side effects only as dead code, or by merging it.
  bool KeepsCalls = false;
  /// It threads edges around a branch, and leaves that branch's weights alone.
  bool ThreadsBlindly = false;
  bool Inlines = false;
  bool SplitsCoroutines = false;
  bool Vectorises = false;
  bool Unrolls = false;
  /// A whole pipeline of loop passes is followed as one.
  bool RunsLoopPasses = false;
};

/// A loop whose exiting branch always lets it run `Trips` times.
struct CountedLoop {
  Edge Stay;
  uint64_t Trips;
};

class Change {
public:
  Change(llvm::Function &F, const Snapshot &Old, const TagPool &Tags,
         PassTraits Pass, Evidence *Known);

  /// The old site that \p I is a copy of, or null.
  const Site *siteOf(const llvm::Instruction &I) const;
  /// The old branch that the terminator of \p BB is a copy of, or null.
  const OldBranch *branchCopiedTo(const llvm::BasicBlock &BB) const;
  llvm::ArrayRef<llvm::Instruction *> copiesOf(const Site &S) const {
    return Copies[&S - Old.Sites.data()];
  }
  /// Whether the copies of \p S run, together, as often as it did.
  bool isAnchor(const Site &S) const;

  /// Whether another call, which is gone, may have been merged into \p S.
  bool mayHaveAbsorbed(const Site &S) const {
    return S.IsCall && !Pass.Inlines && Vanished.contains(S.Kind);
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

  /// No block was added or removed, and every branch is intact and leads where
  /// it did.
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
  const PassTraits Pass;
  /// Null if there is none for this function.
  Evidence *const Known;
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
  void findShiftedLoops();
  Intact match(llvm::Instruction &Terminator, const OldBranch &Was) const;
  bool survived(const llvm::BasicBlock &BB) const;

  std::vector<llvm::TinyPtrVector<llvm::Instruction *>> Copies;
  std::vector<Intact> Intacts;
  llvm::DenseSet<uint64_t> Appeared;
  llvm::DenseSet<uint64_t> Vanished;
  bool KeepsShape;
};

/// By block number: the intact branches whose flow is in doubt.
struct InvalidatedBranches {
  explicit InvalidatedBranches(const Change &C);

  /// Flow may have been diverted around or through them.
  llvm::BitVector Possible;
  /// They can only have lost flow, so an edge that was never taken still is
  /// not.
  llvm::BitVector OnlyLosing;
  /// An edge that led to them now leads elsewhere.
  llvm::BitVector Likely;
  /// For a branch that edges now lead around: the successors that they lead to.
  /// The others probably keep their counts.
  llvm::DenseMap<unsigned, llvm::SmallVector<unsigned, 2>> Threaded;
};

} // namespace flowkeep

#endif
