/// \file
/// Newton's method for the fit of Flow/Fit.h.

#ifndef FLOWKEEP_LIB_FLOW_NEWTON_H
#define FLOWKEEP_LIB_FLOW_NEWTON_H

#include "Flow/Region.h"

namespace flowkeep {

/// Moves \p Flows, one for each link, to the best fit. Returns false, and
/// changes nothing, if \p R is too tangled or the steps do not stay finite.
bool refineByNewton(const Region &R, std::vector<double> &Flows);

} // namespace flowkeep

#endif
