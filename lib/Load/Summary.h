/// \file
/// The summary sets the thresholds for hot and cold. It describes the whole
/// profile, not one module's part, or modules would disagree and fail to link.

#ifndef FLOWKEEP_LIB_LOAD_SUMMARY_H
#define FLOWKEEP_LIB_LOAD_SUMMARY_H

#include "flowkeep/Flow/BlockCounts.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/ProfileCommon.h"

namespace flowkeep {

struct CounterHistogram;

/// As in LLVM's own profiles, the thresholds come from the counters. Null if
/// there are none.
std::unique_ptr<llvm::ProfileSummary>
summaryOf(const CounterHistogram &Counters);

class SummaryBuilder {
public:
  template <typename RangeT> void addFunction(RangeT &&Blocks) {
    for (auto [Index, Counts] : llvm::enumerate(Blocks)) {
      if (Index == 0)
        Builder.addEntryCount(Counts.Executions.value());
      else
        Builder.addInternalCount(Counts.Executions.value());
      Empty = false;
    }
  }

  void writeTo(llvm::Module &M) {
    if (!Empty)
      M.setProfileSummary(Builder.getSummary()->getMD(M.getContext()),
                          llvm::ProfileSummary::PSK_Instr);
  }

private:
  llvm::InstrProfSummaryBuilder Builder{
      llvm::ProfileSummaryBuilder::DefaultCutoffs.vec()};
  bool Empty = true;
};

} // namespace flowkeep

#endif
