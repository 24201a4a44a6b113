/// \file
/// A profile's counts by source line.
///
/// A line's count is that of its most frequent instruction. Where the line was
/// compiled several times, by inlining, in templates or on two paths, the
/// copies add up.

#ifndef FLOWKEEP_LIB_REPORT_LINECOUNTS_H
#define FLOWKEEP_LIB_REPORT_LINECOUNTS_H

#include "ProfileData/JoinedProfile.h"
#include <map>

namespace flowkeep {

struct ChoiceCounts {
  /// Such as "to line 12", in the order of the successors.
  llvm::SmallVector<std::pair<std::string, Count>, 2> Arms;
  /// "branch", "select" or "call".
  llvm::StringRef Kind = "branch";

  double total() const;
};

struct LineCount {
  Count Runs = Count::zero();
  double Instructions = 0;
  /// By column.
  std::multimap<unsigned, ChoiceCounts> Choices;
};

struct FileCounts {
  SourceFile File;
  double Instructions = 0;
  bool IsOptimised = false;
  /// Those that have code.
  std::map<unsigned, LineCount> Lines;
};

/// Returns the files, with the most instructions run first.
std::vector<FileCounts>
countLines(const JoinedProfile &Profile,
           llvm::ArrayRef<const MeasuredFunction *> Functions);

/// Such as "branch: 30.0% to line 4 (3), 70.0% to line 6 (7)".
std::string describeChoice(const ChoiceCounts &Choice);

} // namespace flowkeep

#endif
