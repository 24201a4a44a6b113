/// \file
/// Flow ends inside a block where a call exits, throws or longjmps, and begins
/// there where a call returns twice.

#include "Profile/Leaks.h"
#include "ProfileUpdate/Tracker/Models/Models.h"

using namespace llvm;

namespace flowkeep {

/// The calls that may have taken over the leak of one that is gone.
static SmallVector<Instruction *, 0> heirsOf(const Change &C) {
  SmallVector<Instruction *, 0> Heirs = C.Untagged;
  for (const Site &Old : C.Old.Sites)
    if (C.mayHaveAbsorbed(Old))
      append_range(Heirs, C.copiesOf(Old));
  erase_if(Heirs, [&](Instruction *I) {
    // An inlined call leaks only if it did in the callee.
    const Site *Source = C.inlinedSiteOf(*I);
    return !mayLeak(*I) || (Source && !Source->Leaks && !Source->Gains);
  });
  return Heirs;
}

void stateLeaks(const Change &C, FlowConstraints &S) {
  enum Mark : uint8_t { Leaks = 1, Gains = 2, IsLikely = 4 };
  std::vector<uint8_t> Marks(C.F.getMaxBlockNumber());
  uint8_t Lost = 0;
  S.setSource({"leaks"});
  for (const Site &Old : C.Old.Sites) {
    if (!Old.Leaks && !Old.Gains)
      continue;
    ArrayRef<Instruction *> Copies = C.copiesOf(Old);
    uint8_t Own = (Old.Gains ? Gains : 0) | (Old.IsLeakFree ? 0 : IsLikely);
    for (Instruction *Copy : Copies)
      Marks[blockOf(*Copy)] |= Own | (Old.Leaks ? Leaks : 0);
    if (Copies.empty())
      Lost |= Leaks | Own;
    else if (!C.isAnchor(Old) && !C.Pass.has(Inlines))
      Lost |= Leaks | (Own & IsLikely);
    // The copies of a `fork` or `setjmp` share its gain evenly.
    for (Instruction *Copy : Old.Gained ? Copies : ArrayRef<Instruction *>())
      S.equal(S.allowGain(blockOf(*Copy)),
              Count::estimated(divideCeil(Old.Gained, Copies.size())),
              FlowConstraints::Fixed);
  }
  if (Lost)
    for (Instruction *Heir : heirsOf(C)) {
      const Site *Source = C.inlinedSiteOf(*Heir);
      Marks[blockOf(*Heir)] |=
          Source && Source->IsLeakFree ? Lost & ~IsLikely : Lost;
    }
  for (BasicBlock &BB : C.F)
    for (Mark Kind : {Leaks, Gains})
      if (uint8_t Own = Marks[BB.getNumber()]; Own & Kind)
        allowLeak(S, BB.getNumber(), Kind == Gains,
                  (Own & IsLikely) || isa<UnreachableInst>(BB.back()));
}

} // namespace flowkeep
