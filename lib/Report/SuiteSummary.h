/// \file
/// The audits of a lit suite, added up and compared with a baseline.

#ifndef FLOWKEEP_LIB_REPORT_SUITESUMMARY_H
#define FLOWKEEP_LIB_REPORT_SUITESUMMARY_H

#include "Run/Audit/Suite.h"
#include <set>

namespace flowkeep {

/// The findings that a suite is known to have, one on each line of a file.
struct Baseline {
  /// Tests are named relative to the folder of \p Path, which may be empty.
  explicit Baseline(llvm::StringRef Path);
  llvm::Error read();

  std::string Path, Folder;
  std::set<std::string> Lines;
};

class SuiteSummary {
public:
  SuiteSummary(llvm::ArrayRef<TestResult> Results, const Baseline &Known);

  size_t numNew() const;
  size_t numIn(TestResult::StateT State) const;

  void print(llvm::raw_ostream &OS) const;
  /// As for one audit, with the tests added. \p Top findings keep their
  /// drawings.
  llvm::json::Object toJSON(unsigned Top) const;
  /// The baseline that accepts all of them, and what \p Known has about tests
  /// that were not audited.
  std::string toBaseline() const;

private:
  struct Entry {
    const TestResult *Test;
    /// Null for a crash.
    const llvm::json::Value *Finding;
    std::string Key;
    bool IsKnown;
  };

  std::string keyOf(const TestResult &Test) const;

  llvm::ArrayRef<TestResult> Results;
  const Baseline &Known;
  std::vector<Entry> Entries;
  /// Lines of the baseline about these tests that nothing matches.
  std::set<std::string> Outdated;
};

} // namespace flowkeep

#endif
