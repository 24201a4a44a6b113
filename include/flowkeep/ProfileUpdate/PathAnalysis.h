/// \file
/// Hands a function's path profile to any pass:
///
///     const PathProfile &Paths = FAM.getResult<PathAnalysis>(F);
///     Error E = Paths.forEach(PathOrder::ByCount, [&](Path P) {
///       use(Paths.blocks(P));
///       return (Covered += Paths.shareOfFunction(P)) < 0.8;
///     });
///
/// A **path** is a sequence of blocks with none twice (Ball and Larus, 1996).
/// It starts at the entry, or where the path before it ended. It ends in a
/// block without successors, or on a back edge, or on an edge into a block that
/// calls `setjmp` or `fork`, or from which there are over 2^36 paths. So a call
/// of the function runs one path after another, and they cover its blocks once
/// each.
///
/// A path's **number** tells it from the others of its function, and stays the
/// same as long as the CFG does. Its **count** is how often it ran to its end:
/// a run that `exit`, `longjmp` or an exception cuts short is not counted.
///
/// Paths **follow** the edits of `simplifycfg-pu`. They then have the numbers
/// of the new CFG, and are estimates if the old paths do not decide the new
/// ones. They last until another pass changes the CFG.
///
/// Paths are read **lazily**: only those that are visited are fetched from the
/// file. That is why visiting can fail, on a part that proves corrupt.

#ifndef FLOWKEEP_PROFILEUPDATE_PATHANALYSIS_H
#define FLOWKEEP_PROFILEUPDATE_PATHANALYSIS_H

#include "flowkeep/Flow/Count.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace flowkeep {

class FollowedPaths;
class PathNumbering;
class ProfileSource;
class PathRecord;
struct PathRecords;

struct Path {
  uint64_t Number;
  Count Runs;
};

enum class PathOrder : uint8_t {
  ByCount,  ///< The most frequent first, and equal ones by number.
  ByNumber, ///< Ascending.
};

class PathProfile {
public:
  /// Returns false to stop.
  using Visitor = llvm::function_ref<bool(Path)>;

  /// The number of different paths that ran. It is zero if the function was not
  /// measured in the form that it has now.
  uint64_t size() const;

  /// Visits the paths that ran.
  llvm::Error forEach(PathOrder Order, Visitor Visit) const;
  /// Visits the paths **through** \p Wanted: those that hold all of these
  /// blocks, in any order.
  llvm::Error forEachThrough(llvm::ArrayRef<const llvm::BasicBlock *> Wanted,
                             PathOrder Order, Visitor Visit) const;

  /// The blocks of a path that was visited, in the order that they run.
  llvm::SmallVector<llvm::BasicBlock *> blocks(Path P) const;

  /// A path's **share**: its count, over that of all paths of its function, or
  /// of every function in the profile. Long and short paths weigh the same.
  double shareOfFunction(Path P) const;
  double shareOfProgram(Path P) const;

  bool invalidate(llvm::Function &F, const llvm::PreservedAnalyses &Kept,
                  llvm::FunctionAnalysisManager::Invalidator &);

private:
  friend class FollowedPaths;
  friend class PathAnalysis;
  /// Null if there are no paths.
  const PathNumbering *numbering() const;
  double total() const;

  std::shared_ptr<const PathRecords> All;
  /// Why the file could not be read.
  std::string Problem;
  const PathRecord *Own = nullptr;
  /// In place of that, once the CFG has changed.
  std::shared_ptr<FollowedPaths> Followed;
  std::vector<llvm::BasicBlock *> Blocks;
};

/// The plugin registers one for the file that `-flowkeep-profile` names. If
/// that cannot be read, every visit fails with the reason.
class PathAnalysis : public llvm::AnalysisInfoMixin<PathAnalysis> {
public:
  using Result = PathProfile;

  explicit PathAnalysis(std::string File);
  /// For a profile that others read too.
  explicit PathAnalysis(const ProfileSource &Source);
  Result run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

private:
  friend llvm::AnalysisInfoMixin<PathAnalysis>;
  static llvm::AnalysisKey Key;
  /// Null if there is no file.
  std::shared_ptr<const ProfileSource> Source;
  std::string Problem;
  std::shared_ptr<const PathRecords> All;
  /// Of the exports of the module that was last seen.
  uint64_t Fingerprint = 0;
  const llvm::Module *Last = nullptr;
};

} // namespace flowkeep

#endif
