/// \file
/// What a profile knows beyond edge counts: contexts, trip counts, paths and
/// values. Each answers questions about origins. Only contexts can make a count
/// exact; the other answers go to the solver as guesses. docs/evidence.md has
/// more.

#ifndef FLOWKEEP_LIB_EVIDENCE_EVIDENCE_H
#define FLOWKEEP_LIB_EVIDENCE_EVIDENCE_H

#include "Evidence/Origin.h"
#include "Flow/TripBin.h"
#include "ProfileData/ContextRecords.h"
#include "ProfileData/MeasuredProfile.h"
#include "ProfileData/PathRecords.h"
#include "ProfileData/ProfileFile.h"
#include "ProfileData/ValueRecords.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// The metadata that Evidence::store() leaves on a function.
constexpr llvm::StringRef InlinedKind = "flowkeep.inlined.by";

class Evidence {
public:
  /// Whether the profile has any.
  static bool isIn(const ProfileIndex &Index);
  /// Reads what the origins in \p M can ask about.
  static llvm::Expected<std::unique_ptr<Evidence>>
  read(const ProfileIndex &Index, const llvm::Module &M);
  /// Null if \p F has no origins, or no profile was named.
  static Evidence *of(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

  /// \name Contexts
  /// @{

  bool hasContexts() const { return HasContexts; }
  /// How often an edge with this origin is taken.
  std::optional<double> count(const Origin &Edge);
  /// Whether count() of \p Edge is the truth: the origin is exact, and the
  /// contexts account for every call on the way to it.
  bool isExact(const Origin &Edge);
  /// How often the block of \p Call runs, and how often \p Body is entered, if
  /// that is exact.
  Count exactCalls(const Origin &Call);
  Count exactEntries(InlineContext Body);
  /// How often it was entered, with all that was later inlined elsewhere.
  std::optional<double> entries(InlineContext Copy);
  /// From now on, \p Callee's body does not run for \p Call. Returns how many
  /// calls that was.
  double noteInlined(InlineContext Callee, const Origin &Call);
  /// Keeps those notes in \p F for a later run, such as the linker's, and takes
  /// them back.
  void store(llvm::Function &F);
  void restore(const llvm::Function &F);
  /// @}

  /// \name Trip counts
  /// @{

  /// Whether the edge leaves a loop, and has bins.
  bool isExit(const Origin &Edge);
  /// The trips that its loop makes from its first trip on, when it leaves by
  /// \p Exit. Empty if that is not known.
  llvm::SmallVector<TripBin> trips(const Origin &Exit);
  /// @}

  /// \name Paths
  /// @{

  /// Its edges, in order.
  using Path = llvm::ArrayRef<unsigned>;
  /// How often paths ran that \p Fits, in all contexts.
  std::optional<double> countPaths(InlineContext Copy,
                                   llvm::function_ref<bool(Path)> Fits);
  /// @}

  static constexpr unsigned MaxValues = 256;
  /// The operands of the switch that \p Edge belongs to, in all contexts.
  const MeasuredValues *operands(const Origin &Edge);
  /// How often \p Edge was taken, in all contexts.
  std::optional<double> wholeCount(const Origin &Edge);

private:
  using Tally = FunctionContexts::Tally;
  struct Exit {
    const LoopPlan *Loop;
    /// Among the loop's exits, and where the bins of the first start.
    unsigned Position;
    size_t FirstBin;
  };
  struct Sum {
    Tally Counts;
    bool IsExact = false;
  };
  struct Remainder : Sum {
    size_t NumApplied = 0;
  };
  struct DecodedPath {
    llvm::SmallVector<unsigned, 8> Edges;
    double Runs;
  };

  static llvm::Expected<std::unique_ptr<Evidence>>
  read(llvm::Expected<RecordFile> Part);
  /// The ids of the measured functions that were inlined into those of \p M, or
  /// that those were inlined into, and that have not been read.
  llvm::DenseSet<uint64_t> findUnread(const llvm::Module &M) const;
  const FunctionContexts *find(uint64_t Function);
  const Sum &whole(InlineContext Copy);
  const Sum &remainder(InlineContext Copy);
  std::optional<Exit> exitAt(const FunctionContexts &Own, unsigned Edge,
                             bool OrSibling);
  double inFirstTrips(const FunctionContexts &Own, const Tally &Counts,
                      unsigned Edge, unsigned Trips);

  RecordFile File;
  llvm::DenseSet<uint64_t> ReadFunctions;
  bool HasContexts = false;
  ContextRecords Contexts;
  PathRecords Paths;
  ValueRecords Values;
  /// Where there are no contexts, the edge profile stands in for one.
  std::map<uint64_t, FunctionContexts> Plain;
  std::map<uint64_t, const PathRecord *> PathsByFunction;
  std::map<std::pair<uint64_t, unsigned>, const MeasuredValues *> Switches;

  std::map<const llvm::MDNode *, Sum> Wholes;
  std::map<const llvm::MDNode *, Remainder> Remainders;
  std::map<uint64_t, std::vector<Origin>> InlinedCalls;
  llvm::DenseSet<const llvm::MDNode *> Restored;
  std::map<uint64_t, std::vector<DecodedPath>> Decoded;
};

/// Reads the profiles when a function with origins first asks for them.
class EvidenceAnalysis : public llvm::AnalysisInfoMixin<EvidenceAnalysis> {
public:
  struct Result {
    static bool invalidate(llvm::Function &, const llvm::PreservedAnalyses &,
                           llvm::FunctionAnalysisManager::Invalidator &) {
      return false;
    }
    Evidence *Known;
  };

  explicit EvidenceAnalysis(std::vector<ProfileSource> Files)
      : Files(std::move(Files)) {}
  Result run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

private:
  friend llvm::AnalysisInfoMixin<EvidenceAnalysis>;
  static llvm::AnalysisKey Key;

  std::vector<ProfileSource> Files;
  std::unique_ptr<Evidence> Known;
};

} // namespace flowkeep

#endif
