/// \file
/// An island is flow that circles where nothing enters. It is conserved, but no
/// run can produce it.

#ifndef FLOWKEEP_LIB_FLOW_ISLANDS_H
#define FLOWKEEP_LIB_FLOW_ISLANDS_H

#include "Flow/Incidence.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace flowkeep {

struct Island {
  std::vector<ArcId> Inner;    ///< The arcs that carry its flow.
  std::vector<ArcId> Entering; ///< The idle arcs that could feed it.
};

/// The islands when just the arcs that \p Carries accepts carry flow.
std::vector<Island> findIslands(const Incidence &Ends,
                                llvm::function_ref<bool(ArcId)> Carries);

} // namespace flowkeep

#endif
