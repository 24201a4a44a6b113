/// \file
/// Tail-call elimination turns recursive calls into jumps to the old entry.

#include "ProfileUpdate/Tracker/Models/Models.h"

using namespace llvm;

namespace flowkeep {

Count callsAfter(const Change &C) {
  Count Calls = C.Old.Calls;
  if (C.Pass.has(Inlines) ||
      C.F.getEntryBlock().getNumber() == C.Old.EntryBlock)
    return Calls;
  for (const Site &S : C.Old.Sites)
    if (S.Callee == &C.F && C.copiesOf(S).empty())
      Calls = Calls.minus(S.Runs).value_or(Count::estimated(1));
  return Calls;
}

} // namespace flowkeep
