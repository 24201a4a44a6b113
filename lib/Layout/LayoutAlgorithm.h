/// \file
/// The ways to order blocks.

#ifndef FLOWKEEP_LIB_LAYOUT_LAYOUTALGORITHM_H
#define FLOWKEEP_LIB_LAYOUT_LAYOUTALGORITHM_H

#include <cstdint>

namespace flowkeep {

enum class LayoutAlgorithm : uint8_t {
  Default,      ///< The best of the others and the given order, then improved.
  PettisHansen, ///< Greedy chains along the hottest edges.
  ExtTsp,       ///< LLVM's `computeExtTspLayout`.
};

} // namespace flowkeep

#endif
