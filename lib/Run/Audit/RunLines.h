/// \file
/// Reads what the RUN lines of a lit test have opt do.

#ifndef FLOWKEEP_LIB_RUN_AUDIT_RUNLINES_H
#define FLOWKEEP_LIB_RUN_AUDIT_RUNLINES_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace flowkeep {

/// One use of opt.
struct OptRun {
  std::string Test;
  unsigned Line = 0;
  std::string Passes = {};
  /// The options of passes and plugins.
  std::vector<std::string> Flags = {};
  /// The options with which opt sets the module's target.
  std::vector<std::string> Target = {};
  /// Why it cannot be audited, or empty.
  std::string Problem = {};
};

/// Runs that differ only in what they print are given once. A test without any
/// gives one with a problem.
std::vector<OptRun> readRunLines(llvm::StringRef Path, llvm::StringRef Text);

} // namespace flowkeep

#endif
