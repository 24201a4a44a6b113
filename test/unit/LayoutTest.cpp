#include "flowkeep/Layout/Layout.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <gtest/gtest.h>
#include <map>
#include <random>

using namespace flowkeep;

/// The counts of a random walk, so some blocks are hot and some never run.
static LayoutGraph randomFunction(size_t Size, std::mt19937 &Random) {
  LayoutGraph G;
  G.Counts.resize(Size);
  std::vector<std::array<size_t, 2>> Successors;
  std::map<std::pair<size_t, size_t>, uint64_t> Taken;
  for (size_t Block = 0; Block != Size; ++Block) {
    G.Sizes.push_back(4 * (1 + (Random() % 20)));
    auto Near = [&] {
      return 1 + ((Block + Size - 4 + (Random() % 14)) % (Size - 1));
    };
    for (size_t Succ : Successors.emplace_back(std::array{Near(), Near()}))
      Taken[{Block, Succ}] = 0;
  }
  for (size_t Step = 0, At = 0; Step != 20 * Size; ++Step) {
    size_t Next = Successors[At][Random() % 4 == 0];
    ++G.Counts[At];
    ++Taken[{At, Next}];
    At = Step % 50 ? Next : Random() % Size;
    ++G.Counts[Next];
  }
  for (auto [Ends, Count] : Taken)
    G.Jumps.push_back({Ends.first, Ends.second, Count});
  return G;
}

static double checkedScore(const LayoutGraph &G, LayoutAlgorithm Algorithm) {
  BlockOrder Order = computeLayout(G, Algorithm), Sorted = Order;
  llvm::sort(Sorted);
  EXPECT_TRUE(llvm::equal(Sorted, llvm::seq<uint64_t>(G.size())));
  EXPECT_EQ(Order.front(), 0U);
  EXPECT_TRUE(
      std::is_partitioned(Order.begin() + 1, Order.end(), [&](uint64_t Block) {
        return G.Counts[Block] != 0;
      }));
  EXPECT_EQ(Order, computeLayout(G, Algorithm));
  return layoutScore(G, Order);
}

TEST(Layout, TheDefaultIsNeverWorseOnSmallFunctions) {
  std::mt19937 Random(1);
  unsigned Better = 0;
  for (unsigned Trial = 0; Trial != 150; ++Trial) {
    LayoutGraph G = randomFunction(4 + (Random() % 40), Random);
    double Default = checkedScore(G, LayoutAlgorithm::Default);
    double Greedy = checkedScore(G, LayoutAlgorithm::PettisHansen);
    EXPECT_GE(Default, checkedScore(G, LayoutAlgorithm::ExtTsp)) << Trial;
    EXPECT_GE(Default, Greedy) << Trial;
    Better += Default > Greedy;
  }
  EXPECT_GT(Better, 0U);
}

TEST(Layout, TheDefaultImprovesALargeFunction) {
  std::mt19937 Random(2);
  LayoutGraph G = randomFunction(5000, Random);
  EXPECT_GT(checkedScore(G, LayoutAlgorithm::Default),
            layoutScore(G, llvm::to_vector(llvm::seq<uint64_t>(G.size()))));
}
