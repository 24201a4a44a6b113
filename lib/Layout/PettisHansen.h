/// \file
/// Bottom-up positioning (Pettis and Hansen, "Profile Guided Code Positioning",
/// 1990): join blocks into chains along the hottest edges, then lay down next
/// the chain that is most strongly tied to those already placed.

#ifndef FLOWKEEP_LIB_LAYOUT_PETTISHANSEN_H
#define FLOWKEEP_LIB_LAYOUT_PETTISHANSEN_H

#include "flowkeep/Layout/Layout.h"

namespace flowkeep {

/// It keeps block 0 first.
BlockOrder pettisHansenOrder(const LayoutGraph &G);

} // namespace flowkeep

#endif
