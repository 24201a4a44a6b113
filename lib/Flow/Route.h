/// \file
/// Turns a nearly conserved flow into a conserved one, without Z3.

#ifndef FLOWKEEP_LIB_FLOW_ROUTE_H
#define FLOWKEEP_LIB_FLOW_ROUTE_H

#include "Flow/Region.h"

namespace flowkeep {

/// Moves \p Values to a conserved flow nearby. If the region has none, they get
/// as near as they can, and it returns false. Equations are not looked at.
bool route(const Region &R, Assignment &Values);

/// Whether flow can be pushed round some cycle through every link of \p R,
/// starting from \p Values. If so, conservation decides none of them.
bool everyLinkCanVary(const Region &R, const Assignment &Values);

} // namespace flowkeep

#endif
