/// \file
/// Small flow constraints for tests, with no IR behind them.

#ifndef FLOWKEEP_TEST_UNIT_SMALLGRAPHS_H
#define FLOWKEEP_TEST_UNIT_SMALLGRAPHS_H

#include "Flow/ConstraintSolver.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_os_ostream.h"
#include <gtest/gtest.h>

namespace flowkeep {

// GoogleTest looks for this name.
// NOLINTNEXTLINE(readability-identifier-naming)
inline void PrintTo(Count C, std::ostream *OS) {
  llvm::raw_os_ostream(*OS) << C;
}

namespace test {

/// Blocks without successors return.
inline FlowConstraints
graph(Count Calls, const std::vector<std::vector<BlockId>> &Successors) {
  FlowConstraints S;
  for (auto [Block, Own] : llvm::enumerate(Successors))
    S.addBlock(Block, Own, Own.empty());
  S.setSource({"calls", Source::Certain});
  S.equal(S.block(0), Calls, FlowConstraints::Fixed);
  S.setSource({"test"});
  return S;
}

/// Block 0 goes to 3 by way of 1 or 2.
inline FlowConstraints diamond(Count Calls) {
  return graph(Calls, {{1, 2}, {3}, {3}, {}});
}

/// Block 1 stays in its loop by its first successor.
inline FlowConstraints loop(Count Calls) {
  return graph(Calls, {{1}, {1, 2}, {}});
}

inline void solve(FlowConstraints &S,
                  llvm::function_ref<void()> Derive = nullptr) {
  ASSERT_TRUE(ConstraintSolver(S).solve(Derive));
}

} // namespace test
} // namespace flowkeep

#endif
