/// \file
/// `flowkeep show` on a .fkprof.

#include "Report/Profiles.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

static void printJSON(json::OStream &JSON, const MeasuredFunction &F) {
  auto AddCount = [&](Count C) {
    JSON.attribute("count", C.value());
    JSON.attribute("quality", qualityName(C.quality()));
  };
  JSON.attribute("name", asText(F.Name));
  addName(JSON, F);
  JSON.attributeArray("blocks", [&] {
    for (unsigned Block : seq(F.Blocks.size()))
      JSON.object([&] {
        JSON.attribute("name", asText(F.CFG.nameOf(Block)));
        if (unsigned Line = F.CFG.Signatures[Block].Line)
          JSON.attribute("line", Line);
        AddCount(F.Blocks[Block].Executions);
        JSON.attributeArray("edges", [&] {
          for (unsigned Successor : seq(F.Blocks[Block].Edges.size()))
            JSON.object([&] {
              JSON.attribute("to",
                             asText(F.CFG.nameOf(
                                 F.CFG.Blocks[Block].Successors[Successor])));
              AddCount(F.Blocks[Block].Edges[Successor]);
            });
        });
      });
  });
}

static void printText(raw_ostream &OS,
                      std::vector<const MeasuredFunction *> Functions,
                      double Total, Top Limit) {
  struct HotBlock {
    const MeasuredFunction *F;
    unsigned Index;
    Count runs() const { return F->Blocks[Index].Executions; }
  };
  size_t NumMeasured = Functions.size();
  erase_if(Functions, [](const MeasuredFunction *F) { return F->heat() == 0; });
  std::vector<HotBlock> Blocks;
  DenseMap<const MeasuredFunction *, double> Heat;
  for (const MeasuredFunction *F : Functions) {
    Heat[F] = F->heat();
    for (unsigned Index : seq(F->Blocks.size()))
      if (F->Blocks[Index].Executions.value())
        Blocks.push_back({F, Index});
  }
  stable_sort(Functions,
              [&](auto *A, auto *B) { return Heat.at(A) > Heat.at(B); });
  stable_sort(Blocks, [](HotBlock A, HotBlock B) {
    return A.runs().value() > B.runs().value();
  });

  OS << formatv("{0} of {1} functions ran. A share is of all {2:f0} "
                "executions of blocks.\n\n"
                "   share         calls  function\n",
                Functions.size(), NumMeasured, Total);
  double Covered = 0;
  for (auto [Index, F] : enumerate(Functions)) {
    if (!Limit.wantsMore(Index,
                         std::exchange(Covered, Covered + (Heat[F] / Total))))
      break;
    OS << formatv("{0,8:p}{1,14}  {2}\n", Heat[F] / Total,
                  F->Blocks.front().Executions, displayName(*F));
  }
  OS << "\n   share         count  block\n";
  Covered = 0;
  for (auto [Index, B] : enumerate(Blocks)) {
    double Share = double(B.runs().value()) / Total;
    if (!Limit.wantsMore(Index, std::exchange(Covered, Covered + Share)))
      break;
    OS << formatv("{0,8:p}{1,14}  {2} in {3}\n", Share, B.runs(),
                  describeBlock(B.F->CFG, B.Index), displayName(*B.F));
  }
}

Error showProfile(raw_ostream &OS, const MeasuredProfile &Profile,
                  StringRef OnlyFunction, Top Limit, bool AsJSON) {
  std::vector<const MeasuredFunction *> Functions;
  double Total = 0;
  for (const MeasuredFunction &F : Profile.functions()) {
    Total += F.heat();
    if (isNamed(F, OnlyFunction))
      Functions.push_back(&F);
  }
  if (Functions.empty() && !OnlyFunction.empty())
    return createStringError("it has no function '" + OnlyFunction + "'");
  if (!AsJSON)
    printText(OS, std::move(Functions), Total, Limit);
  else
    printObject(OS, [&](json::OStream &JSON) {
      JSON.attributeArray("functions", [&] {
        for (const MeasuredFunction *F : Functions)
          JSON.object([&] { printJSON(JSON, *F); });
      });
    });
  return Error::success();
}

} // namespace flowkeep
