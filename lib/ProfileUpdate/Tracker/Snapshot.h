/// \file
/// What the tracker remembers of a function before a pass.
///
/// Stores, calls and multi-way terminators get a tag that names their entry
/// here. LLVM copies a tag when it clones an instruction, and drops it when it
/// merges or speculates one, so the tags tell afterwards what became of each.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_SNAPSHOT_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_SNAPSHOT_H

#include "Evidence/Origin.h"
#include "Profile/Sites.h"
#include "ProfileUpdate/Tracker/Models/CopyBalance.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ValueHandle.h"

namespace flowkeep {

constexpr unsigned NoIndex = ~0U;

/// The tags of one function.
class TagPool {
public:
  struct Tag {
    unsigned Owner = NoIndex;
    unsigned Site = NoIndex;
  };

  TagPool(llvm::LLVMContext &Ctx, unsigned Owner);

  unsigned owner() const { return Owner; }
  /// The most sites that the function has had.
  size_t size() const { return Nodes.size(); }
  Tag read(const llvm::Instruction &I) const;
  void write(llvm::Instruction &I, unsigned Site);
  void strip(llvm::Function &F) const;

private:
  unsigned Kind;
  unsigned Owner;
  std::vector<llvm::MDNode *> Nodes;
};

inline bool isConditionalBranch(const llvm::Instruction &I) {
  return I.isTerminator() && I.getNumSuccessors() > 1;
}

inline bool isSite(const llvm::Instruction &I) {
  if (const auto *Intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&I))
    return llvm::isa<llvm::MemIntrinsic>(I) || !Intrinsic->willReturn();
  return llvm::isa<llvm::StoreInst, llvm::CallBase>(I) ||
         isConditionalBranch(I);
}

/// Instructions of one kind can be merged, or stand in for each other: all
/// stores, or the calls to one name.
uint64_t kindOf(const llvm::Instruction &I);

/// The value that a branch, switch or select decides by, or null.
llvm::Value *conditionOf(const llvm::Instruction &I);

/// For each block, by number, the block with the branch that it jumps on to. In
/// its place stands `ToExit` for a `ret` or `resume`, or `Nowhere`.
std::vector<unsigned> findNextBranches(const llvm::Function &F);
constexpr unsigned ToExit = NoIndex - 1, Nowhere = NoIndex - 2;

/// A branch or select, and how often it took each successor or operand.
struct Decision {
  /// Whether \p V means what the condition did (true) or its opposite (false).
  std::optional<bool> polarityOf(const llvm::Value *V) const;
  Count total() const { return sum(Counts).value_or(Count::unknown()); }

  llvm::WeakVH Condition;
  /// A compare can be inverted in place.
  llvm::CmpInst::Predicate Predicate;
  /// The condition is computed in the same block.
  bool IsLocal;
  unsigned Block;
  llvm::SmallVector<Count, 2> Counts;
  /// Its `!prof`, which a pass may rewrite while it changes nothing else.
  const llvm::MDNode *Weights = nullptr;
};

struct OldBranch : Decision {
  llvm::SmallVector<unsigned, 2> Successors;
  /// If it compares one value with constants: that value, and for each
  /// successor its constant, or null for the default.
  llvm::WeakVH Compared;
  llvm::SmallVector<llvm::ConstantInt *, 2> Constants;
  llvm::MDNode *Origin = nullptr;
  /// Equal for branches that may prove to be the same once their operands are
  /// merged. It is only compared.
  std::pair<unsigned, const llvm::Value *> Likeness = {};
  /// It is the latch of a loop whose mean trip count an earlier peeling
  /// guessed.
  bool WasPeeled = false;
};

/// How far a pass must respect the number of times an instruction runs.
enum class Firmness : uint8_t {
  None, ///< No effect: it may be deleted or speculated.
  Weak, ///< It writes memory that can be told, so it may be moved or combined.
  Firm, ///< Its copies run, together, as often as it did.
};

Firmness firmnessOf(llvm::MemoryEffects Effects);

struct Site {
  unsigned Block;
  unsigned BranchIndex = NoIndex;
  Count Runs;
  uint64_t Kind = 0;
  /// Set for a direct call to a definition.
  llvm::WeakVH Callee;
  Firmness Hold = Firmness::None;
  bool IsCall = false;
  /// No flow was thought to leak in its block, though some may have.
  bool IsLeakFree = true;
  /// The block's net flow is lost, or gained, here.
  bool Leaks = false;
  bool Gains = false;
  /// How much flow began at a call that returns twice.
  uint64_t Gained = 0;
  /// Its value profile.
  llvm::MDNode *Values = nullptr;
  /// It is an invoke, and an exception may have passed its landing pad by.
  bool MaySkipPad = false;
  llvm::MDNode *Origin = nullptr;
  OriginalBranch Original = {};
};

struct Snapshot {
  Snapshot() = default;
  /// Also tags the function.
  Snapshot(FunctionProfile &P, TagPool &Tags);

  /// Whether a new snapshot of \p F would say the same.
  bool describes(llvm::Function &F, const TagPool &Tags) const;

  bool hadBlock(unsigned Number) const {
    return Number < Jumps.size() && Jumps[Number] != NoIndex;
  }

  uint64_t Fingerprint = 0;
  Count Calls;
  /// The sum over all blocks.
  uint64_t AllRuns = 0;
  /// Flow ends in a block where no instruction accounts for that.
  bool LoopsForEver = false;
  bool IsCoroutine = false;
  InlineContext Body;
  /// Block numbers mean nothing once this changes.
  unsigned Epoch = 0;
  unsigned EntryBlock = 0;
  unsigned NumBlocks = 0;
  /// By block number: its only successor, `ToExit`, `Nowhere`, or itself if it
  /// ends in a branch.
  std::vector<unsigned> Jumps;
  std::vector<unsigned> NextBranches;
  std::vector<unsigned> BranchOfBlock;
  std::vector<uintptr_t> Joins;

  std::vector<Site> Sites;
  std::vector<OldBranch> Branches;
  std::vector<std::pair<llvm::WeakVH, Decision>> Selects;
};

/// A cheap hash of terminators and of what they compare. It is only
/// compared, so nothing depends on the addresses that go into it.
uint64_t fingerprintOf(const llvm::BasicBlock &BB);
uint64_t fingerprintOf(const llvm::Function &F);

/// Zero if \p BB is no join, and otherwise a hash of the values of its phis. It
/// is only compared, so nothing depends on the addresses that go into it.
uintptr_t joinOf(const llvm::BasicBlock &BB);

/// The entry of `Snapshot::Jumps` for \p BB as it is now.
unsigned jumpOf(const llvm::BasicBlock &BB);

} // namespace flowkeep

#endif
