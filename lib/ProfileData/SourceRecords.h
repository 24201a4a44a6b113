/// \file
/// How many instructions each block of a .fkprof has, and with debug
/// information the source lines that they come from.

#ifndef FLOWKEEP_LIB_PROFILEDATA_SOURCERECORDS_H
#define FLOWKEEP_LIB_PROFILEDATA_SOURCERECORDS_H

#include "ProfileData/MeasuredProfile.h"
#include "llvm/ADT/DenseSet.h"

namespace flowkeep {

struct SourceFile {
  /// With the folder of the compile in front, if it was relative.
  std::string Path;
  /// The lower half of the MD5 of its contents, or zero if that is not known.
  uint64_t Hash = 0;
};

struct SourcePlace {
  /// Among the function's files. It means nothing if `Line` is zero.
  unsigned File = 0;
  unsigned Line = 0;
  unsigned Column = 0;
};

struct BlockSource {
  /// A call may not return, so later instructions may run less often.
  enum PhaseT : uint8_t { UpToFirstCall, BetweenCalls, AfterLastCall };

  /// The block's instructions from one line.
  struct Span {
    SourcePlace Place;
    /// Tells apart the inlined copies of a line. The function's own have zero.
    unsigned Copy = 0;
    /// Zero stands for a call that was inlined, and whose body starts here.
    unsigned Instructions = 0;
    PhaseT Phase = UpToFirstCall;
    /// No other code of this copy of the line is sure to have run before.
    bool StartsLine = false;

    Count runs(const BlockCounts &Counts) const;
  };

  uint64_t numInstructions() const;
  double instructionsRun(const BlockCounts &Counts) const;

  llvm::SmallVector<Span, 1> Spans;
  /// Of a terminator with several successors, and then of each select.
  llvm::SmallVector<SourcePlace, 0> Choices;
  /// It ends in an `invoke`, whose successors are for a return and a throw.
  bool MayThrow = false;
};

struct FunctionSource {
  std::vector<SourceFile> Files;
  SourcePlace Start;
  /// Some of its source may have left no code.
  bool IsOptimised = false;
  std::vector<BlockSource> Blocks;
};

/// \p Edges is the XXH3 hash of the descriptor of the module's edge record, and
/// \p Functions are in that record's order.
std::string encodeSources(uint64_t Edges,
                          llvm::ArrayRef<FunctionSource> Functions);

class SourceRecords {
public:
  static llvm::Expected<SourceRecords> read(const MeasuredProfile &Profile);

  /// Null for a function of a profile that does not say.
  const FunctionSource *of(const MeasuredFunction &F) const;
  /// Whether it knows the instructions of every function.
  bool isComplete() const { return IsComplete; }
  /// Unless it is complete, each block counts as one instruction.
  double instructionsRun(const MeasuredFunction &F, unsigned Block) const;
  double instructionsRun(const MeasuredFunction &F) const;
  /// Whether a file with \p Hash compiled to the same code as \p File.
  bool matches(const SourceFile &File, uint64_t Hash) const {
    return Hash == File.Hash || Equivalents.contains({File.Hash, Hash});
  }

private:
  llvm::DenseMap<const MeasuredFunction *, FunctionSource> Functions;
  llvm::DenseSet<std::pair<uint64_t, uint64_t>> Equivalents;
  bool IsComplete = false;
};

} // namespace flowkeep

#endif
