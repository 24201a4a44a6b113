/// \file
/// The one fit that estimates what the facts leave open in a region.
///
/// The priors make the region a Markov chain. Among the flows that meet every
/// supply, demand and equation, the fit takes the one with the least relative
/// entropy to that chain, plus a weighted penalty for each target it misses.
///
/// Without targets and equations that flow is `forward(from) * chance *
/// backward(to)`, and Sinkhorn's iteration finds the two factors (Sinkhorn and
/// Knopp, 1967). Otherwise its result is the start for Newton's method.

#ifndef FLOWKEEP_LIB_FLOW_FIT_H
#define FLOWKEEP_LIB_FLOW_FIT_H

#include "Flow/Region.h"

namespace flowkeep {

/// Rounded to counts, so the result is only nearly conserved.
Assignment fit(const Region &R);

} // namespace flowkeep

#endif
