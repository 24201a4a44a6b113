#include "Layout/PettisHansen.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <queue>

using namespace llvm;

namespace flowkeep {

static std::vector<BlockOrder> formChains(const LayoutGraph &G) {
  constexpr uint64_t None = ~uint64_t(0);
  std::vector<Jump> Hottest = G.Jumps;
  stable_sort(Hottest,
              [](const Jump &A, const Jump &B) { return A.count > B.count; });

  std::vector<uint64_t> Next(G.size(), None);
  BitVector IsHead(G.size(), true);
  // Kept only for the two ends of each chain.
  auto OtherEnd = to_vector(seq<uint64_t>(G.size()));
  for (const Jump &J : Hottest) {
    if (!J.count || J.dst == 0 || Next[J.src] != None || !IsHead[J.dst] ||
        OtherEnd[J.src] == J.dst)
      continue;
    uint64_t Head = OtherEnd[J.src], Tail = OtherEnd[J.dst];
    Next[J.src] = J.dst;
    IsHead.reset(J.dst);
    OtherEnd[Head] = Tail;
    OtherEnd[Tail] = Head;
  }

  std::vector<BlockOrder> Chains;
  for (unsigned Head : IsHead.set_bits()) {
    BlockOrder &Chain = Chains.emplace_back();
    for (uint64_t Block = Head; Block != None; Block = Next[Block])
      Chain.push_back(Block);
  }
  return Chains;
}

BlockOrder pettisHansenOrder(const LayoutGraph &G) {
  std::vector<BlockOrder> Chains = formChains(G);
  std::vector<int64_t> ChainOf(G.size());
  for (auto [Index, Chain] : enumerate(Chains))
    for (uint64_t Block : Chain)
      ChainOf[Block] = int64_t(Index);
  std::vector<SmallVector<std::pair<int64_t, uint64_t>, 2>> Ties(Chains.size());
  for (const Jump &J : G.Jumps)
    if (J.count) {
      Ties[ChainOf[J.src]].emplace_back(ChainOf[J.dst], J.count);
      Ties[ChainOf[J.dst]].emplace_back(ChainOf[J.src], J.count);
    }

  // Chain numbers are negated so that the earliest wins a tie.
  std::priority_queue<std::pair<uint64_t, int64_t>> Queue;
  for (int64_t Chain : seq<int64_t>(int64_t(Chains.size())))
    Queue.emplace(0, -Chain);
  std::vector<uint64_t> Pull(Chains.size());
  BlockOrder Order;
  while (!Queue.empty()) {
    int64_t Chain = -Queue.top().second;
    Queue.pop();
    append_range(Order, std::exchange(Chains[Chain], {}));
    for (auto [Other, Weight] : std::exchange(Ties[Chain], {})) {
      Pull[Other] = SaturatingAdd(Pull[Other], Weight);
      Queue.emplace(Pull[Other], -Other);
    }
  }
  return Order;
}

} // namespace flowkeep
