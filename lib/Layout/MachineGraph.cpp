#include "Layout/MachineGraph.h"
#include "Layout/PathCover.h"
#include "Layout/Tails.h"
#include "Layout/Tuning.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

/// A block that falls into neither successor also runs an added jump, whose
/// cost is \p JumpCost more than that of a taken branch that was there anyway.
static std::vector<FallThrough> fallsOf(const MachineGraph &Blocks,
                                        double JumpCost) {
  std::vector<FallThrough> Edges;
  for (auto [From, B] : enumerate(Blocks)) {
    uint64_t Added = UINT64_MAX;
    for (const MachineBlock::Exit &E : B.Exits)
      Added = E.CanFallThrough ? std::min(Added, E.Count) : Added;
    for (const MachineBlock::Exit &E : B.Exits)
      if (E.CanFallThrough && E.Count && E.To != 0 && E.To != From)
        Edges.push_back({unsigned(From), E.To,
                         double(E.Count) + (JumpCost * double(Added))});
  }
  return Edges;
}

static BlockOrder orderPaths(const MachineGraph &Blocks,
                             ArrayRef<unsigned> Next) {
  BitVector IsHead(Blocks.size(), true);
  for (unsigned Target : Next)
    if (Target != NoBlock)
      IsHead.reset(Target);
  LayoutGraph Paths;
  std::vector<unsigned> Heads, PathOf(Blocks.size(), NoBlock);
  for (unsigned Head : IsHead.set_bits()) {
    if (Head != 0 && !Blocks[Head].Count && Next[Head] == NoBlock)
      continue;
    Paths.Sizes.push_back(1);
    Paths.Counts.push_back(1);
    for (unsigned At = Head; At != NoBlock; At = Next[At]) {
      PathOf[At] = Heads.size();
      Paths.Sizes.back() += Blocks[At].Size;
      Paths.Counts.back() = std::max(Paths.Counts.back(), Blocks[At].Count);
    }
    Heads.push_back(Head);
  }
  MapVector<std::pair<unsigned, unsigned>, uint64_t> Between;
  for (auto [From, B] : zip(PathOf, Blocks))
    for (const MachineBlock::Exit &E : B.Exits)
      if (From != NoBlock && PathOf[E.To] != NoBlock && From != PathOf[E.To])
        Between[{From, PathOf[E.To]}] += E.Count;
  for (auto [Ends, Count] : Between)
    Paths.Jumps.push_back({Ends.first, Ends.second, Count});

  BlockOrder Order;
  for (uint64_t Path : computeLayout(Paths, LayoutAlgorithm::Default))
    for (unsigned At = Heads[Path]; At != NoBlock; At = Next[At])
      Order.push_back(At);
  for (auto [Block, Path] : enumerate(PathOf))
    if (Path == NoBlock)
      Order.push_back(Block);
  return Order;
}

/// Moves the prologue's path up, to before the first block that needs it.
static void hoistPrologue(const MachineGraph &Blocks, ArrayRef<unsigned> Next,
                          BlockOrder &Order) {
  auto Needs = [&](uint64_t Block) { return Blocks[Block].NeedsPrologue; };
  auto First = find_if(Order, Needs);
  auto Begin = std::find_if(First, Order.end(), [&](uint64_t Block) {
    return Blocks[Block].IsPrologue;
  });
  if (Begin == Order.end())
    return;
  auto End = std::next(Begin);
  while (Next[Begin[-1]] == *Begin && !Needs(Begin[-1]))
    --Begin;
  while (End != Order.end() && Next[End[-1]] == *End)
    ++End;
  std::rotate(First, Begin, End);
}

double takenJumps(const MachineGraph &Blocks, ArrayRef<uint64_t> Order) {
  double Taken = 0;
  for (auto [Index, Block] : enumerate(Order))
    for (const MachineBlock::Exit &E : Blocks[Block].Exits)
      if (!E.CanFallThrough || Index + 1 == Order.size() ||
          Order[Index + 1] != E.To)
        Taken += double(E.Count);
  return Taken;
}

LayoutPlan planLayout(MachineGraph &Blocks, const CopyBudget &Options) {
  LayoutPlan Plan;
  CopyBudget Left = Options;
  std::vector<unsigned> Next;
  unsigned Round = 0;
  do
    Next =
        coverWithPaths(Blocks.size(), fallsOf(Blocks, CoverTuning::JumpCost));
  while (Round++ != TailTuning::MaxRounds &&
         copyTails(Blocks, Next, Left, Plan.Copies));
  Plan.Order = orderPaths(Blocks, Next);
  hoistPrologue(Blocks, Next, Plan.Order);

  for (const MachineBlock &B : Blocks)
    for (const MachineBlock::Exit &E : B.Exits)
      Plan.LeastTaken += double(E.Count);
  Plan.LeastTaken -= heaviestMatching(Blocks.size(), fallsOf(Blocks, 0));
  return Plan;
}

} // namespace flowkeep
