/// \file
/// Orders the blocks of a function so that hot jumps fall through or stay near.
///
/// The score is ext-TSP (Newell and Pupyrev, "Improved Basic Block Reordering",
/// 2020), as LLVM computes it. Every order starts with block 0 and ends with
/// the blocks that never ran, in their given order.

#ifndef FLOWKEEP_LIB_LAYOUT_LAYOUT_H
#define FLOWKEEP_LIB_LAYOUT_LAYOUT_H

#include "Layout/LayoutAlgorithm.h"
#include "llvm/Transforms/Utils/CodeLayout.h"
#include <vector>

namespace flowkeep {

using Jump = llvm::codelayout::EdgeCount;
using BlockOrder = std::vector<uint64_t>;

struct LayoutGraph {
  size_t size() const { return Sizes.size(); }

  std::vector<uint64_t> Sizes; ///< In bytes.
  std::vector<uint64_t> Counts;
  /// At most one for each pair of blocks, and those never taken too: the score
  /// tells a conditional jump from an unconditional one by them.
  std::vector<Jump> Jumps;
};

BlockOrder computeLayout(const LayoutGraph &G, LayoutAlgorithm Algorithm);

/// Higher is better.
double layoutScore(const LayoutGraph &G, llvm::ArrayRef<uint64_t> Order);

} // namespace flowkeep

#endif
