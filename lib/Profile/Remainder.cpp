#include "Profile/Remainder.h"
#include "Profile/Arithmetic.h"
#include "Profile/Sites.h"

using namespace llvm;

namespace flowkeep {

void keepRemainder(FunctionProfile &Callee, Count Calls) {
  Count All = Callee.entryCount();
  auto Reduce = [&](Count &C) {
    C = Calls.isExact() && Calls == All ? Count::zero()
                                        : subtract(C, C.share(Calls, All));
  };
  for (BasicBlock &BB : Callee.function()) {
    Callee.at(BB).forEach(Reduce);
    for (SelectInst &Select : countedSelects(BB)) {
      Reduce(Callee.at(Select).True);
      Reduce(Callee.at(Select).False);
    }
  }
  Callee.at(Callee.function().getEntryBlock()).Executions =
      subtract(All, Calls);
}

void demoteAll(FunctionProfile &P) {
  for (BasicBlock &BB : P.function()) {
    BlockCounts &Counts = P.at(BB);
    Counts.Executions = Counts.Executions.demoted();
    for (Count &Taken : Counts.Edges)
      Taken = Taken.demoted();
    for (Count *Other : {&Counts.Exits, &Counts.Leaked, &Counts.Gained})
      if (!Other->isExactZero() || (Other == &Counts.Exits && isExit(BB)))
        *Other = Other->demoted();
    for (SelectInst &Select : countedSelects(BB)) {
      SelectCounts &Arms = P.at(Select);
      Arms = {Arms.True.demoted(), Arms.False.demoted()};
    }
  }
}

void fillWithZeros(FunctionProfile &P) {
  P = FunctionProfile(P.function());
  for (BasicBlock &BB : P.function()) {
    P.at(BB).forEach([](Count &C) { C = Count::zero(); });
    for (SelectInst &Select : countedSelects(BB))
      P.at(Select) = {Count::zero(), Count::zero()};
  }
}

} // namespace flowkeep
