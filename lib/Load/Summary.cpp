#include "Load/Summary.h"
#include "Flow/Wide.h"
#include "ProfileData/ProfileIndex.h"

using namespace llvm;

namespace flowkeep {

static uint32_t clampTo32Bits(uint64_t N) {
  return uint32_t(std::min<uint64_t>(N, UINT32_MAX));
}

std::unique_ptr<ProfileSummary> summaryOf(const CounterHistogram &Counters) {
  if (!Counters.NumFunctions)
    return nullptr;
  ArrayRef<FlowKeepEntry> Bins = Counters.Bins;
  uint64_t Total = 0, Most = Bins.empty() ? 0 : Bins.front().Key;
  for (const FlowKeepEntry &Bin : Bins)
    Total = SaturatingMultiplyAdd(Bin.Key, Bin.Count, Total);

  SummaryEntryVector Cutoffs;
  uint64_t Covered = 0, Least = 0, NumCovered = 0;
  for (uint32_t Cutoff : ProfileSummaryBuilder::DefaultCutoffs) {
    Wide Wanted = Wide(Total) * Cutoff / ProfileSummary::Scale;
    while (Covered < Wanted && !Bins.empty()) {
      const FlowKeepEntry &Bin = Bins.consume_front();
      Covered = SaturatingMultiplyAdd(Bin.Key, Bin.Count, Covered);
      Least = Bin.Key;
      NumCovered += clampTo32Bits(Bin.Count);
    }
    Cutoffs.emplace_back(Cutoff, Least, NumCovered);
  }
  return std::make_unique<ProfileSummary>(ProfileSummary::PSK_Instr, Cutoffs,
                                          Total, Most, Most, Most,
                                          clampTo32Bits(Counters.NumCounters),
                                          clampTo32Bits(Counters.NumFunctions));
}

} // namespace flowkeep
