/// \file
/// Decides which facts to give up when they contradict each other.
///
/// A minimal contradiction shows that an assumption of the least trusted of its
/// sources has failed. All goes that this source said about the region, which
/// is what the other sources leave open around the contradiction.

#ifndef FLOWKEEP_LIB_FLOW_RETRACTION_H
#define FLOWKEEP_LIB_FLOW_RETRACTION_H

#include "flowkeep/Flow/FlowConstraints.h"

namespace flowkeep {

/// The statements to retract for one contradiction, which is none if only
/// certain facts are in it. Each propagation is taken from \p ChecksLeft. When
/// that runs out, every fact is retracted that is not certain.
std::vector<unsigned> findRetractions(const FlowConstraints &S,
                                      unsigned &ChecksLeft);

} // namespace flowkeep

#endif
