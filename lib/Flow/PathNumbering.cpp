#include "Flow/PathNumbering.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

PathNumbering::PathNumbering(
    unsigned NumBlocks, function_ref<ArrayRef<unsigned>(unsigned)> Successors,
    const BitVector &MustStart)
    : Arcs(NumBlocks) {
  // With fewer than 2^26 edges and as many blocks, no sum can overflow.
  constexpr uint64_t MaxFromBlock = uint64_t(1) << 36;
  std::vector<uint64_t> PathsFrom(NumBlocks);
  BitVector Seen(NumBlocks), IsStart(NumBlocks);
  SmallVector<std::pair<unsigned, unsigned>> Stack{{0, 0}};
  Seen.set(0);
  IsStart.set(0);
  while (!Stack.empty()) {
    auto [Block, Next] = Stack.back();
    ArrayRef<unsigned> Targets = Successors(Block);
    if (Next != Targets.size()) {
      ++Stack.back().second;
      if (!Seen[Targets[Next]]) {
        Seen.set(Targets[Next]);
        Stack.emplace_back(Targets[Next], 0);
      }
      continue;
    }
    uint64_t Total = Targets.empty();
    for (unsigned Target : Targets) {
      // A target with no paths yet is still on the stack: this is a back edge.
      bool IsCut = !PathsFrom[Target] || MustStart[Target] ||
                   PathsFrom[Target] > MaxFromBlock;
      Arcs[Block].push_back({Target, IsCut, Total});
      Total += IsCut ? 1 : PathsFrom[Target];
      if (IsCut)
        IsStart.set(Target);
    }
    PathsFrom[Block] = Total;
    Order.push_back(Block);
    Stack.pop_back();
  }
  std::reverse(Order.begin(), Order.end());
  for (unsigned Block : IsStart.set_bits())
    Starts.emplace_back(Block, std::exchange(Size, Size + PathsFrom[Block]));
}

std::optional<uint64_t> PathNumbering::startOf(unsigned Block) const {
  auto Found = lower_bound(Starts, std::pair(Block, uint64_t(0)));
  if (Found == Starts.end() || Found->first != Block)
    return std::nullopt;
  return Found->second;
}

void PathNumbering::decode(uint64_t Number, NumberedPath &Path) const {
  Path.Blocks.clear();
  Path.Successors.clear();
  auto [Block, First] = *std::prev(partition_point(
      Starts, [&](auto Start) { return Start.second <= Number; }));
  for (Number -= First;;) {
    Path.Blocks.push_back(Block);
    ArrayRef<Arc> Out = Arcs[Block];
    if (Out.empty())
      return;
    const Arc *Taken =
        partition_point(Out, [&](const Arc &A) { return A.Step <= Number; }) -
        1;
    Path.Successors.push_back(Taken - Out.begin());
    if (Taken->IsCut)
      return;
    Number -= Taken->Step;
    Block = Taken->Target;
  }
}

} // namespace flowkeep
