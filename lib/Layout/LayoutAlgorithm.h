/// \file
/// The ways to order blocks.

#ifndef FLOWKEEP_LIB_LAYOUT_LAYOUTALGORITHM_H
#define FLOWKEEP_LIB_LAYOUT_LAYOUTALGORITHM_H

#include <cstdint>

namespace flowkeep {

enum class LayoutAlgorithm : uint8_t {
  /// The best of the given order, Pettis-Hansen, and ext-TSP where that is
  /// cheap.
  Default,
  PettisHansen, ///< Greedy chains along the hottest edges.
  ExtTsp,       ///< LLVM's `computeExtTspLayout`.
};

} // namespace flowkeep

#endif
