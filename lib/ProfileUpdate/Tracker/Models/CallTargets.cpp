/// \file
/// An indirect call that has become several direct ones runs as its value
/// profile says.

#include "ProfileUpdate/Tracker/Models/Models.h"
#include "llvm/IR/Constants.h"
#include "llvm/ProfileData/InstrProf.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

/// The share of the calls in the value profile \p Targets that went to \p F.
static std::optional<double> shareOf(const Function &F, const MDNode &Targets) {
  // After the name and kind come the total, and pairs of a hash and a count.
  constexpr unsigned TotalAt = 2;
  auto NumberAt = [&](unsigned Index) -> uint64_t {
    auto *Number = mdconst::dyn_extract<ConstantInt>(Targets.getOperand(Index));
    return Number ? Number->getLimitedValue() : 0;
  };
  uint64_t Hash = IndexedInstrProf::ComputeHash(
      getIRPGOFuncName(F, /*InLTO=*/getPGOFuncNameMetadata(F)));
  for (unsigned At = TotalAt + 1; At + 1 < Targets.getNumOperands(); At += 2)
    if (NumberAt(At) == Hash && NumberAt(At + 1) &&
        NumberAt(At + 1) <= NumberAt(TotalAt))
      return double(NumberAt(At + 1)) / double(NumberAt(TotalAt));
  return std::nullopt;
}

void stateCallTargets(const Change &C, FlowConstraints &S) {
  auto TargetOf = [](Instruction *I) {
    return cast<CallBase>(I)->getCalledFunction();
  };
  S.setSource({"call targets"});
  for (const Site &Old : C.Old.Sites) {
    ArrayRef<Instruction *> Copies = C.copiesOf(Old);
    if (!Old.Values || !Old.IsCall || Copies.size() < 2 ||
        !all_of(Copies, TargetOf))
      continue;
    for (Instruction *Call : Copies)
      if (std::optional<double> Share = shareOf(*TargetOf(Call), *Old.Values);
          Share && count(map_range(Copies, TargetOf), TargetOf(Call)) == 1)
        S.equal(S.block(blockOf(*Call)),
                Count::estimated(
                    uint64_t(std::round(*Share * double(Old.Runs.valueOr(0))))),
                FlowConstraints::Heavy);
  }
}

} // namespace flowkeep
