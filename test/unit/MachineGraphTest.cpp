#include "Layout/MachineGraph.h"
#include "Layout/PathCover.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <gtest/gtest.h>
#include <random>

using namespace flowkeep;
using namespace llvm;

static std::vector<FallThrough> randomEdges(unsigned NumBlocks,
                                            std::mt19937 &Random) {
  std::vector<FallThrough> Edges;
  for (unsigned From : seq(NumBlocks))
    for (unsigned To = 1 + (Random() % NumBlocks), Left = 2; Left--; ++To)
      if (To < NumBlocks && To != From)
        Edges.push_back({From, To, double(1 + (Random() % 100))});
  return Edges;
}

template <typename RangeT>
static double weightOf(ArrayRef<FallThrough> Edges, const RangeT &Next) {
  double Weight = 0;
  for (const FallThrough &E : Edges)
    Weight += Next[E.From] == E.To ? E.Weight : 0;
  return Weight;
}

TEST(PathCover, EqualsTheBestOfAllOrders) {
  std::mt19937 Random(1);
  for (int Round = 0; Round != 300; ++Round) {
    unsigned NumBlocks = 2 + (Random() % 7);
    std::vector<FallThrough> Edges = randomEdges(NumBlocks, Random);
    auto Order = to_vector(seq(NumBlocks));
    double Best = 0;
    do {
      std::vector<unsigned> Next(NumBlocks, NoBlock);
      for (auto [From, To] : zip(Order, drop_begin(Order)))
        Next[From] = To;
      Best = std::max(Best, weightOf(Edges, Next));
    } while (std::next_permutation(Order.begin() + 1, Order.end()));
    EXPECT_EQ(weightOf(Edges, coverWithPaths(NumBlocks, Edges)), Best) << Round;
    EXPECT_GE(heaviestMatching(NumBlocks, Edges), Best) << Round;
  }
}

TEST(MachineGraph, PlacesEveryBlockOnceAndKeepsItsBound) {
  std::mt19937 Random(2);
  for (unsigned NumBlocks : {3, 30, 300, 30000}) {
    MachineGraph Blocks(NumBlocks, {8, 0, {}, true});
    for (const FallThrough &E : randomEdges(NumBlocks, Random)) {
      Blocks[E.From].Exits.push_back({E.To, uint64_t(E.Weight), true});
      Blocks[E.To].Count += uint64_t(E.Weight);
    }
    LayoutPlan Plan = planLayout(Blocks, {200, 1});
    EXPECT_EQ(Blocks.size(), NumBlocks + Plan.Copies.size());
    EXPECT_LE(8 * Plan.Copies.size(), 200U);
    EXPECT_GE(takenJumps(Blocks, Plan.Order), Plan.LeastTaken);
    EXPECT_EQ(Plan.Order.front(), 0U);
    sort(Plan.Order);
    EXPECT_TRUE(equal(Plan.Order, seq<uint64_t>(Blocks.size())));
  }
}

TEST(MachineGraph, CopiesAReturnThatTwoArmsShare) {
  const MachineGraph Diamond{{4, 100, {{1, 60, true}, {2, 40, true}}, false},
                             {4, 60, {{3, 60, true}}, true},
                             {4, 40, {{3, 40, true}}, true},
                             {4, 100, {}, true}};
  for (auto [Bytes, Taken] : {std::pair(0U, 80), {16U, 40}}) {
    MachineGraph Blocks = Diamond;
    LayoutPlan Plan = planLayout(Blocks, {Bytes, 1});
    EXPECT_EQ(takenJumps(Blocks, Plan.Order), Taken);
  }
}
