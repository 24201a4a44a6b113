/// \file
/// Orders the blocks of a graph so that hot jumps fall through or stay near. It
/// needs no IR. examples/research/Order.cpp uses it.
///
/// Every order starts with block 0 and ends with the blocks that never ran, in
/// their given order.

#ifndef FLOWKEEP_LAYOUT_LAYOUT_H
#define FLOWKEEP_LAYOUT_LAYOUT_H

#include "llvm/Transforms/Utils/CodeLayout.h"
#include <vector>

namespace flowkeep {

/// A source, a target and a count.
using Jump = llvm::codelayout::EdgeCount;
using BlockOrder = std::vector<uint64_t>;

/// It has at least one block.
struct LayoutGraph {
  size_t size() const { return Sizes.size(); }

  std::vector<uint64_t> Sizes; ///< In bytes, and not zero.
  std::vector<uint64_t> Counts;
  /// At most one for each pair of blocks, and those never taken too: the score
  /// tells a conditional jump from an unconditional one by them.
  std::vector<Jump> Jumps;
};

enum class LayoutAlgorithm : uint8_t {
  /// As for IR: the best score among the given order, Pettis-Hansen, and
  /// ext-TSP where that is cheap.
  Default,
  PettisHansen, ///< Greedy chains along the hottest edges.
  ExtTsp,       ///< LLVM's `computeExtTspLayout`.
  /// As for machine code, but with no copies: the heaviest cover by paths.
  FewestJumps,
};

BlockOrder computeLayout(const LayoutGraph &G, LayoutAlgorithm Algorithm);

/// The ext-TSP score (Newell and Pupyrev, "Improved Basic Block Reordering",
/// 2020), as LLVM computes it. Higher is better.
double layoutScore(const LayoutGraph &G, llvm::ArrayRef<uint64_t> Order);
/// How often control goes to a block other than the next.
double takenJumps(const LayoutGraph &G, llvm::ArrayRef<uint64_t> Order);

} // namespace flowkeep

#endif
