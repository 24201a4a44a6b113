/// \file
/// The path profile in a .fkprof.

#ifndef FLOWKEEP_LIB_PROFILEDATA_PATHRECORDS_H
#define FLOWKEEP_LIB_PROFILEDATA_PATHRECORDS_H

#include "Flow/PathNumbering.h"
#include "ProfileData/Records.h"
#include "ProfileData/Shape.h"

namespace flowkeep {

/// The descriptor of one function's paths.
struct PathPlan {
  std::string encode() const;
  static llvm::Expected<PathPlan> decode(llvm::StringRef Bytes);
  PathNumbering numbering() const;

  FunctionName Function;
  Shape CFG;
  /// By block. Flow can begin in it, as after `setjmp`.
  llvm::BitVector MustStart;
  /// The function has no edge counters: its edge counts follow from these
  /// paths.
  bool GivesEdges = false;
};

class PathRecord {
public:
  static llvm::Expected<PathRecord> read(const Record &R);

  PathPlan Plan;
  /// How many paths ran, counting each time.
  uint64_t Total = 0;

  uint64_t numDistinct() const { return Source.numEntries(); }
  bool isInexact() const { return Source.isInexact(); }
  /// The key is the path's number, which is checked to be one.
  llvm::Expected<FlowKeepEntry> at(EntryOrder Order, uint64_t Index) const;
  const PathNumbering &numbering() const;

private:
  Record Source;
  mutable std::optional<PathNumbering> Numbers;
};

struct PathRecords {
  /// Reads no path yet.
  static llvm::Expected<PathRecords> read(RecordFile File);

  using Visitor = llvm::function_ref<bool(const PathRecord &, FlowKeepEntry)>;
  /// Visits the paths of \p Chosen until \p Visit returns false: by falling
  /// count across all of them, or by number in one after the other.
  static llvm::Error forEach(llvm::ArrayRef<const PathRecord *> Chosen,
                             EntryOrder Order, Visitor Visit);

  RecordFile File;
  /// Sorted by name.
  std::vector<PathRecord> Functions;
  double Total = 0;
};

} // namespace flowkeep

#endif
