/// \file
/// The real-valued flow through a region whose probabilities are nearest to the
/// prior.
///
/// The priors make the region a Markov chain. Among the flows that meet every
/// supply and demand, the one with the least relative entropy to that chain is
/// `forward(from) * chance * backward(to)`. Sinkhorn's iteration finds the two
/// factors (Sinkhorn and Knopp, 1967); each step solves the chain once.

#ifndef FLOWKEEP_LIB_FLOW_FITPROBABILITIES_H
#define FLOWKEEP_LIB_FLOW_FITPROBABILITIES_H

#include "Flow/Region.h"

namespace flowkeep {

/// Rounded to counts, so the result is only nearly conserved.
Assignment fitProbabilities(const Region &R);

} // namespace flowkeep

#endif
