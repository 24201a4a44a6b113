/// \file
/// The searches behind computeLayout(). Each keeps block 0 first.

#ifndef FLOWKEEP_LIB_LAYOUT_ALGORITHMS_H
#define FLOWKEEP_LIB_LAYOUT_ALGORITHMS_H

#include "Layout/Layout.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace flowkeep {

BlockOrder pettisHansenOrder(const LayoutGraph &G);

/// Moves runs of blocks while that raises the score, within a fixed amount of
/// work. Blocks that never ran must be last, and stay there.
void improveLocally(const LayoutGraph &G, BlockOrder &Order);

/// Cuts \p Order into short stretches, and reorders each with \p Solve.
void reorderInParts(const LayoutGraph &G, BlockOrder &Order,
                    llvm::function_ref<BlockOrder(const LayoutGraph &)> Solve);

} // namespace flowkeep

#endif
