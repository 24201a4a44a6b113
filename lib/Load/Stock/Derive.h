/// \file
/// From the counters of one function to all its counts.

#ifndef FLOWKEEP_LIB_LOAD_STOCK_DERIVE_H
#define FLOWKEEP_LIB_LOAD_STOCK_DERIVE_H

#include "Load/Stock/Counters.h"
#include "Load/Stock/Escapes.h"

namespace flowkeep {

/// The counts that the counters prove; all others are unknown. Returns nothing
/// if the counters contradict each other.
std::optional<FunctionProfile> proveCounts(const FunctionCounters &Measured,
                                           const Escapes &Calls,
                                           llvm::FunctionAnalysisManager &FAM);

/// Estimates the unknown counts of \p Proved, with as few leaks as the counters
/// allow.
void estimateRest(FunctionProfile &Proved, const FunctionCounters &Measured);

/// Whether the exact counts of \p P fit each loop with a constant trip count.
bool fitsTripCounts(const FunctionProfile &P,
                    llvm::FunctionAnalysisManager &FAM);

} // namespace flowkeep

#endif
