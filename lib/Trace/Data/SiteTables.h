/// \file
/// Builds the tables that say what a function's trace probes stand for.

#ifndef FLOWKEEP_LIB_TRACE_DATA_SITETABLES_H
#define FLOWKEEP_LIB_TRACE_DATA_SITETABLES_H

#include "Format/TraceFormat.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace flowkeep {

struct TraceSite {
  /// But for its strings, and what is its group's.
  FlowKeepSite Fields = {};
  std::string Instruction;
  llvm::StringRef File;
};

struct TraceGroup {
  llvm::SmallVector<TraceSite, 2> Sites;
  unsigned NumWords = 0;
};

struct SiteTables {
  /// One table, or several for a very large function.
  std::string Bytes;
  /// For each group's probe to write.
  std::vector<uint64_t> Headers;
};

SiteTables encodeSiteTables(llvm::StringRef Function,
                            llvm::ArrayRef<TraceGroup> Groups);

/// Whether flowkeepExpand() is safe on the table in \p Words.
bool isSoundTable(llvm::ArrayRef<uint64_t> Words);

} // namespace flowkeep

#endif
