#include "ProfileUpdate/Remainder.h"
#include "ProfileUpdate/Arithmetic.h"
#include "ProfileUpdate/Sites.h"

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

} // namespace flowkeep
