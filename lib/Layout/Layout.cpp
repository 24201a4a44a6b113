#include "flowkeep/Layout/Layout.h"
#include "Layout/MachineGraph.h"
#include "Layout/PettisHansen.h"
#include "Layout/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>

using namespace llvm;

namespace flowkeep {

double layoutScore(const LayoutGraph &G, ArrayRef<uint64_t> Order) {
  return codelayout::calcExtTspScore(Order, G.Sizes, G.Jumps);
}

static MachineGraph machineGraphOf(const LayoutGraph &G) {
  MachineGraph Blocks;
  for (auto [Size, Count] : zip(G.Sizes, G.Counts))
    Blocks.push_back({Size, Count, {}});
  for (const Jump &J : G.Jumps)
    Blocks[J.src].Exits.push_back({unsigned(J.dst), J.count, true});
  return Blocks;
}

double takenJumps(const LayoutGraph &G, ArrayRef<uint64_t> Order) {
  return takenJumps(machineGraphOf(G), Order);
}

/// This only brings hot blocks nearer to each other, so the score cannot fall.
static BlockOrder coldLast(const LayoutGraph &G, BlockOrder Order) {
  auto Cold = std::stable_partition(
      Order.begin() + 1, Order.end(),
      [&](uint64_t Block) { return G.Counts[Block] != 0; });
  std::sort(Cold, Order.end());
  return Order;
}

static BlockOrder givenOrder(const LayoutGraph &G) {
  BlockOrder Order(G.size());
  std::iota(Order.begin(), Order.end(), 0);
  return coldLast(G, std::move(Order));
}

/// With at most one block to place after the first, there is no choice.
static bool isTrivial(const LayoutGraph &G) {
  return count_if(drop_begin(G.Counts),
                  [](uint64_t Count) { return Count != 0; }) <= 1;
}

static BlockOrder extTspOrder(const LayoutGraph &G) {
  if (isTrivial(G))
    return givenOrder(G);
  return coldLast(G,
                  codelayout::computeExtTspLayout(G.Sizes, G.Counts, G.Jumps));
}

static void keepBetter(const LayoutGraph &G, BlockOrder &Best,
                       BlockOrder Other) {
  if (Other != Best && layoutScore(G, Other) > layoutScore(G, Best))
    Best = std::move(Other);
}

static BlockOrder bestOrder(const LayoutGraph &G) {
  BlockOrder Best = givenOrder(G);
  if (isTrivial(G))
    return Best;
  keepBetter(G, Best, coldLast(G, pettisHansenOrder(G)));
  if (G.size() * G.Jumps.size() <= OrderTuning::MaxExtTspWork)
    keepBetter(G, Best, extTspOrder(G));
  return Best;
}

BlockOrder computeLayout(const LayoutGraph &G, LayoutAlgorithm Algorithm) {
  switch (Algorithm) {
  case LayoutAlgorithm::Default:
    return bestOrder(G);
  case LayoutAlgorithm::PettisHansen:
    return coldLast(G, pettisHansenOrder(G));
  case LayoutAlgorithm::ExtTsp:
    return extTspOrder(G);
  case LayoutAlgorithm::FewestJumps: {
    MachineGraph Blocks = machineGraphOf(G);
    return planLayout(Blocks, {}).Order;
  }
  }
  llvm_unreachable("not an algorithm");
}

} // namespace flowkeep
