/// \file
/// `flowkeep show` on a .fkprof.

#include "Report/Profiles.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

/// Such as "parse  (parser.c:12)". Without debug information it has no line.
static std::string placeOf(const MeasuredFunction &F, unsigned Line) {
  if (!Line)
    return displayName(F);
  return formatv("{0}  ({1}:{2})", displayName({F.Name, std::nullopt}),
                 asText(sys::path::filename(F.CFG.File)), Line);
}

static unsigned firstLineOf(const MeasuredFunction &F,
                            const SourceRecords &Sources) {
  const FunctionSource *Source = Sources.of(F);
  return Source ? Source->Start.Line : F.CFG.Signatures.front().Line;
}

static void printJSON(json::OStream &JSON, const MeasuredFunction &F,
                      const SourceRecords &Sources) {
  JSON.attribute("name", asText(F.Name));
  addName(JSON, F);
  if (unsigned Line = firstLineOf(F, Sources)) {
    JSON.attribute("file", asText(F.CFG.File));
    JSON.attribute("line", Line);
  }
  if (Sources.isComplete())
    JSON.attribute("instructions", wholeCount(Sources.instructionsRun(F)));
  JSON.attributeArray("blocks", [&] {
    for (unsigned Block : seq(F.Blocks.size()))
      JSON.object([&] {
        JSON.attribute("name", asText(F.CFG.nameOf(Block)));
        if (unsigned Line = F.CFG.Signatures[Block].Line)
          JSON.attribute("line", Line);
        addCount(JSON, F.Blocks[Block].Executions);
        JSON.attributeArray("edges", [&] {
          for (unsigned Successor : seq(F.Blocks[Block].Edges.size()))
            JSON.object([&] {
              JSON.attribute("to",
                             asText(F.CFG.nameOf(
                                 F.CFG.Blocks[Block].Successors[Successor])));
              addCount(JSON, F.Blocks[Block].Edges[Successor]);
            });
        });
      });
  });
}

static void printText(raw_ostream &OS,
                      std::vector<const MeasuredFunction *> Functions,
                      const SourceRecords &Sources, double Total, Top Limit) {
  struct HotBlock {
    const MeasuredFunction *F;
    unsigned Index;
    double Heat;
    Count runs() const { return F->Blocks[Index].Executions; }
  };
  size_t NumMeasured = Functions.size();
  erase_if(Functions, [](const MeasuredFunction *F) { return F->heat() == 0; });
  std::vector<HotBlock> Blocks;
  DenseMap<const MeasuredFunction *, double> Heat;
  for (const MeasuredFunction *F : Functions) {
    Heat[F] = Sources.instructionsRun(*F);
    for (unsigned Index : seq(F->Blocks.size()))
      if (F->Blocks[Index].Executions.value())
        Blocks.push_back({F, Index, Sources.instructionsRun(*F, Index)});
  }
  stable_sort(Functions,
              [&](auto *A, auto *B) { return Heat.at(A) > Heat.at(B); });
  stable_sort(Blocks, [](HotBlock A, HotBlock B) { return A.Heat > B.Heat; });

  OS << formatv("{0} of {1} functions ran. A share is of all {2:f0} "
                "{3}.\n\n"
                "   share         calls  function\n",
                Functions.size(), NumMeasured, Total,
                Sources.isComplete() ? "IR instructions that ran"
                                     : "executions of blocks");
  double Covered = 0;
  for (auto [Index, F] : enumerate(Functions)) {
    if (!Limit.wantsMore(Index,
                         std::exchange(Covered, Covered + (Heat[F] / Total))))
      break;
    OS << formatv("{0,8:p}{1,14}  {2}\n", Heat[F] / Total,
                  F->Blocks.front().Executions,
                  placeOf(*F, firstLineOf(*F, Sources)));
  }
  OS << "\n   share         count  block\n";
  Covered = 0;
  for (auto [Index, B] : enumerate(Blocks)) {
    double Share = B.Heat / Total;
    if (!Limit.wantsMore(Index, std::exchange(Covered, Covered + Share)))
      break;
    OS << formatv("{0,8:p}{1,14}  {2} in {3}\n", Share, B.runs(),
                  asText(B.F->CFG.nameOf(B.Index)),
                  placeOf(*B.F, B.F->CFG.Signatures[B.Index].Line));
  }
}

Error showProfile(raw_ostream &OS, const JoinedProfile &Profile,
                  StringRef OnlyFunction, Top Limit, bool AsJSON) {
  std::vector<const MeasuredFunction *> Functions;
  double Total = 0;
  for (const MeasuredFunction &F : Profile.Counts.functions()) {
    Total += Profile.Sources.instructionsRun(F);
    if (isNamed(F, OnlyFunction))
      Functions.push_back(&F);
  }
  if (Functions.empty() && !OnlyFunction.empty())
    return createStringError("it has no function '" + OnlyFunction + "'");
  if (!AsJSON)
    printText(OS, std::move(Functions), Profile.Sources, Total, Limit);
  else
    printObject(OS, [&](json::OStream &JSON) {
      JSON.attributeArray("functions", [&] {
        for (const MeasuredFunction *F : Functions)
          JSON.object([&] { printJSON(JSON, *F, Profile.Sources); });
      });
    });
  return Error::success();
}

} // namespace flowkeep
