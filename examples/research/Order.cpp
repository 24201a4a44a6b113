/// Orders the blocks of a diamond whose second arm is the hot one.

#include "flowkeep/Layout/Layout.h"
#include "llvm/Support/raw_ostream.h"

using namespace flowkeep;

int main() {
  LayoutGraph G;
  G.Sizes = {16, 16, 16, 16};
  G.Counts = {100, 10, 90, 100};
  G.Jumps = {{0, 1, 10}, {0, 2, 90}, {1, 3, 10}, {2, 3, 90}};

  BlockOrder Order = computeLayout(G, LayoutAlgorithm::FewestJumps);
  for (uint64_t Block : Order)
    llvm::outs() << Block << ' ';
  llvm::outs() << "takes " << uint64_t(takenJumps(G, Order)) << " jumps\n";
}
