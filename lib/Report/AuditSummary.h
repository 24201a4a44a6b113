/// \file
/// What an audit found, ranked, as text or JSON.

#ifndef FLOWKEEP_LIB_REPORT_AUDITSUMMARY_H
#define FLOWKEEP_LIB_REPORT_AUDITSUMMARY_H

#include "Audit/Invent.h"
#include "Audit/PassBlame.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

/// The version of the JSON that `audit` writes and `report` reads.
constexpr int AuditVersion = 1;

struct Summary {
  /// Findings that add no more than \p Noise decisions are left out.
  Summary(const PassBlame &Judge, double Noise);

  /// As a percentage of all decisions at the end of the pipeline.
  double percent(double Misdirected) const {
    return 100 * Misdirected / std::max(Decisions, 1.0);
  }
  void print(llvm::raw_ostream &OS, unsigned Top) const;
  llvm::json::Object toJSON(unsigned Top) const;

  const PassBlame &Judge;
  /// Worst first.
  std::vector<std::pair<llvm::StringRef, Damage>> Passes;
  /// Faults, worst first and branches before the rest, and then guesses that no
  /// run has judged.
  std::vector<const Finding *> Findings;
  size_t NumFaults = 0;
  Damage Total;
  double Decisions = 0;
  /// The functions with branches that were not judged.
  std::vector<Skipped> Left;
};

} // namespace flowkeep

#endif
