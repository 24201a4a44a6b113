/// \file
/// Attaches the value profiles of a .profdata, as LLVM's loader does.

#include "Load/Sources.h"
#include "Load/Stock/Counters.h"
#include "llvm/Analysis/IndirectCallVisitor.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/ProfileData/InstrProfReader.h"

using namespace llvm;

namespace flowkeep {

void annotateValues(const FunctionCounters &Measured,
                    const IndexedProfile &Profile,
                    FunctionAnalysisManager &FAM) {
  // As many as LLVM keeps by default.
  constexpr unsigned MaxTargets = 3, MaxSizes = 4;
  Function &F = *Measured.F;
  std::string Name = getIRPGOFuncName(F);
  // Under LTO, calls are promoted only to functions that carry their name.
  createPGOFuncNameMetadata(F, Name);
  NamedInstrProfRecord Record = cantFail(Profile.reader().getInstrProfRecord(
      Name, Measured.Hash, getPGOFuncName(F)));
  auto Annotate = [&](InstrProfValueKind Kind, unsigned MaxValues,
                      const auto &Sites) {
    if (Sites.size() == Record.getNumValueSites(Kind))
      for (auto [Index, Site] : enumerate(Sites))
        annotateValueSite(*F.getParent(), *Site, Record, Kind, Index,
                          MaxValues);
  };
  if (Record.getNumValueSites(IPVK_IndirectCallTarget))
    Annotate(IPVK_IndirectCallTarget, MaxTargets, findIndirectCalls(F));
  if (Record.getNumValueSites(IPVK_MemOPSize))
    Annotate(IPVK_MemOPSize, MaxSizes,
             findSizedCalls(F, FAM.getResult<TargetLibraryAnalysis>(F)));
}

} // namespace flowkeep
