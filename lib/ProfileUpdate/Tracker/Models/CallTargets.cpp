/// \file
/// An indirect call that has become several direct ones runs as its value
/// profile says.

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/IR/Constants.h"
#include "llvm/ProfileData/InstrProf.h"

using namespace llvm;

namespace flowkeep {

void stateCallTargets(const Change &C, FlowConstraints &D) {
  // After the name and kind come the total, and pairs of a hash and a count.
  constexpr unsigned TotalAt = 2;
  DenseMap<uint64_t, double> Runs;
  for (const Site &S : C.Old.Sites) {
    if (!S.Targets || !C.copiesOf(S).empty())
      continue;
    auto NumberAt = [&](unsigned Index) {
      auto *Number =
          mdconst::dyn_extract<ConstantInt>(S.Targets->getOperand(Index));
      return Number ? Number->getLimitedValue() : 0;
    };
    for (unsigned At = TotalAt + 1; At + 1 < S.Targets->getNumOperands();
         At += 2)
      if (NumberAt(TotalAt) && NumberAt(At + 1) <= NumberAt(TotalAt) &&
          NumberAt(At) < UINT64_MAX - 1)
        Runs[NumberAt(At)] += double(S.Runs.valueOr(0)) *
                              double(NumberAt(At + 1)) /
                              double(NumberAt(TotalAt));
  }
  if (Runs.empty())
    return;
  for (Instruction *I : C.Untagged) {
    auto *Call = dyn_cast<CallBase>(I);
    if (!Call || !Call->getCalledFunction())
      continue;
    auto Found = Runs.find(IndexedInstrProf::ComputeHash(
        getIRPGOFuncName(*Call->getCalledFunction(),
                         /*InLTO=*/Call->getCalledFunction()->hasMetadata(
                             getPGOFuncNameMetadataName()))));
    if (Count &Slot = D.P.at(*I->getParent()).Executions;
        Found != Runs.end() && !Slot.isExact())
      Slot = Count::exact(uint64_t(std::round(Found->second)));
  }
}

} // namespace flowkeep
