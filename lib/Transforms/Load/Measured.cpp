/// \file
/// Loads a .fkprof.

#include "ProfileUpdate/Measured.h"
#include "ProfileUpdate/Consistency.h"
#include "ProfileUpdate/Labels.h"
#include "ProfileUpdate/Metadata.h"
#include "ProfileUpdate/Network.h"
#include "ProfileUpdate/Sites.h"
#include "Transforms/Load/Sources.h"
#include "Transforms/Load/Summary.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

Expected<Warnings> loadMeasured(Module &M, const MeasuredProfile &Profile,
                                const SolverOptions &Options) {
  // As many as LLVM's passes will use.
  constexpr unsigned MaxValues = 4;
  Expected<ValueRecords> Records =
      ValueRecords::read(Profile.file(), MaxValues);
  if (!Records)
    return Records.takeError();
  ValueLoader Values(M, std::move(*Records));
  for_each(M, clearProfile);

  Warnings Notes;
  auto Same = [&](FunctionProfile &P, const MeasuredFunction &Measured) {
    // Counters that threads raced on need not balance.
    if (!findImbalances(P).empty())
      append_range(Notes, ProfileNetwork(P).solveOrRepair(Options));
    else
      balanceSelects(P);
    adoptProfile(P);
    Values.annotate(P.function(), Measured, nullptr);
  };
  auto Changed = [&](Function &F, const MeasuredFunction &Measured) {
    FunctionProfile P(F);
    std::optional<BlockMatch> Match = carryOver(Measured, P, Options);
    if (!Match)
      return false;
    adoptProfile(P);
    Values.annotate(F, Measured, &*Match);
    if (Measured.heat() > 0)
      Notes.push_back(
          formatv("function '{0}' has changed: {1} of its {2} blocks match the "
                  "profile, and its counts are estimated",
                  F.getName(), Match->size() - count(*Match, std::nullopt),
                  Match->size()));
    return true;
  };
  Expected<Warnings> Found = matchProfile(M, Profile, Same, Changed);
  if (!Found)
    return Found;
  append_range(*Found, Notes);
  SummaryBuilder Summary;
  for (const MeasuredFunction &F : Profile.functions())
    Summary.addFunction(F.Blocks);
  Summary.writeTo(M);
  return Found;
}

} // namespace flowkeep
