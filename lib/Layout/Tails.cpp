#include "Layout/Tails.h"
#include "Layout/PathCover.h"
#include "Layout/Tuning.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct Tail {
  double worth() const { return Gain / double(Size); }

  unsigned From;
  SmallVector<unsigned, 4> Blocks;
  double Gain = 0;
  uint64_t Size = 1;
};

} // namespace

static double flowTo(const MachineBlock &B, unsigned Target) {
  for (const MachineBlock::Exit &E : B.Exits)
    if (E.To == Target)
      return double(E.Count);
  return 0;
}

static Tail bestTail(const MachineGraph &Blocks, ArrayRef<unsigned> Next,
                     unsigned From, const MachineBlock::Exit &Jump) {
  double Saved = double(Jump.Count) - flowTo(Blocks[From], Next[From]);
  Tail Best{From, {}}, Longer{From, {}, 0, TailTuning::JumpSize};
  auto Flow = double(Jump.Count);
  for (unsigned At = Jump.To; At != NoBlock && At != From && Blocks[At].CanCopy;
       At = Next[At]) {
    Longer.Size += Blocks[At].Size;
    if (Longer.Size > TailTuning::MaxSize || !Blocks[At].Count)
      break;
    Longer.Blocks.push_back(At);
    // What would have fallen out of the last copy must jump back.
    Flow *=
        std::min(flowTo(Blocks[At], Next[At]) / double(Blocks[At].Count), 1.0);
    Longer.Gain = Saved - Flow;
    if (Longer.worth() > Best.worth())
      Best = Longer;
  }
  return Best;
}

/// The copy gets its share of each exit.
static unsigned copyBlock(MachineGraph &Blocks, unsigned Of, unsigned From) {
  MachineBlock Copy = Blocks[Of];
  MachineBlock::Exit &Into =
      *find_if(Blocks[From].Exits,
               [&](const MachineBlock::Exit &E) { return E.To == Of; });
  Copy.Count = std::min(Into.Count, Copy.Count);
  double Share = Copy.Count ? double(Copy.Count) / double(Blocks[Of].Count) : 0;
  Into.To = Blocks.size();
  Blocks[Of].Count -= Copy.Count;
  for (auto [Old, New] : zip(Blocks[Of].Exits, Copy.Exits)) {
    New.Count = Share < 1 ? uint64_t(Share * double(Old.Count)) : Old.Count;
    Old.Count -= std::min(New.Count, Old.Count);
  }
  Blocks.push_back(std::move(Copy));
  return Blocks.size() - 1;
}

bool copyTails(MachineGraph &Blocks, ArrayRef<unsigned> Next,
               CopyBudget &Options, std::vector<LayoutPlan::Copy> &Copies) {
  BitVector IsFallenInto(Blocks.size()), IsUsed(Blocks.size());
  for (unsigned Target : Next)
    if (Target != NoBlock)
      IsFallenInto.set(Target);
  std::vector<Tail> Tails;
  for (auto [From, B] : enumerate(Blocks))
    for (const MachineBlock::Exit &E : B.Exits)
      if (E.CanFallThrough && E.To != Next[From] && IsFallenInto[E.To] &&
          double(E.Count) > Options.LeastGainPerByte)
        if (Tail T = bestTail(Blocks, Next, From, E);
            T.worth() >= Options.LeastGainPerByte &&
            T.Gain > TailTuning::LeastShare * double(E.Count))
          Tails.push_back(std::move(T));
  stable_sort(Tails, [](const Tail &A, const Tail &B) {
    return A.worth() > B.worth();
  });

  size_t NumBefore = Copies.size();
  for (const Tail &T : Tails) {
    // The exits of a block that has had a tail copied are no longer what was
    // ranked.
    if (T.Size > Options.CopyBytes || IsUsed[T.From] ||
        any_of(T.Blocks, [&](unsigned Block) { return IsUsed[Block]; }))
      continue;
    Options.CopyBytes -= T.Size;
    IsUsed.set(T.From);
    unsigned From = T.From;
    for (unsigned Block : T.Blocks) {
      Copies.push_back({Block, From});
      From = copyBlock(Blocks, Block, From);
    }
  }
  return Copies.size() != NumBefore;
}

} // namespace flowkeep
