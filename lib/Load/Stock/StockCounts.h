/// \file
/// The counts of a module, from the counters of a .profdata.
///
/// Only the counters were measured, so only what follows from them is exact.
/// docs/solver.md lists what else has to hold.

#ifndef FLOWKEEP_LIB_LOAD_STOCK_STOCKCOUNTS_H
#define FLOWKEEP_LIB_LOAD_STOCK_STOCKCOUNTS_H

#include "Load/Stock/Counters.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace flowkeep {

struct StockCounts {
  /// Writes the counts, `!prof` and entry counts, and invalidates analyses.
  void store(llvm::FunctionAnalysisManager &FAM) const;
  void demote();

  /// Complete profiles of the functions that fit.
  std::vector<FunctionProfile> Profiles;
  /// A function whose counters no run can have produced. If there is one, they
  /// were sampled or threads raced on them, and no count is exact.
  llvm::Function *Contradicted = nullptr;
};

StockCounts deriveCounts(llvm::Module &M, llvm::ArrayRef<FunctionCounters> All,
                         llvm::FunctionAnalysisManager &FAM);

} // namespace flowkeep

#endif
