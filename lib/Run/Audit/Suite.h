/// \file
/// Audits each use of opt in a lit suite, in a process of its own.

#ifndef FLOWKEEP_LIB_RUN_AUDIT_SUITE_H
#define FLOWKEEP_LIB_RUN_AUDIT_SUITE_H

#include "Run/Audit/RunLines.h"
#include "Run/Process.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

struct TestResult {
  enum StateT : uint8_t { Judged, Skipped, Failed };

  OptRun Run;
  StateT State = Skipped;
  /// Why it was not judged.
  std::string Reason = {};
  /// What `audit --json` printed, if it got that far.
  llvm::json::Value Audit = nullptr;
};

struct SuiteOptions {
  /// For each audit, before the test's own.
  std::vector<std::string> Flags;
  /// The limit for one audit.
  unsigned Seconds;
  /// Zero for as many as there are processors.
  unsigned Jobs;
};

/// \p Paths are tests, or folders with `.ll` files at any depth. The results
/// are sorted by path.
llvm::Expected<std::vector<TestResult>>
auditSuite(llvm::ArrayRef<std::string> Paths, const SuiteOptions &Options,
           Scratch &Files);

/// Why a verb that ran a pass failed, if that is the pass's doing.
std::optional<std::string> describeCrash(const Outcome &Ended);

} // namespace flowkeep

#endif
