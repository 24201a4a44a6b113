/// \file
/// Chooses the edges that fall through.
///
/// A heaviest matching of sources with targets is the best choice if it has no
/// cycle, and otherwise a bound. Cycles are broken by forbidding one of their
/// edges and matching again (Carpaneto and Toth, 1980): greedily, then by local
/// search, and in a small graph by branch and bound. Which edge of a loop goes
/// is how the loop is rotated.

#ifndef FLOWKEEP_LIB_LAYOUT_PATHCOVER_H
#define FLOWKEEP_LIB_LAYOUT_PATHCOVER_H

#include "llvm/ADT/ArrayRef.h"
#include <vector>

namespace flowkeep {

struct FallThrough {
  unsigned From;
  unsigned To;
  double Weight;
};

constexpr unsigned NoBlock = ~0U;

/// For each block, the one that it falls into, or `NoBlock`.
std::vector<unsigned> coverWithPaths(unsigned NumBlocks,
                                     llvm::ArrayRef<FallThrough> Edges);

/// No cover is heavier.
double heaviestMatching(unsigned NumBlocks, llvm::ArrayRef<FallThrough> Edges);

} // namespace flowkeep

#endif
