/// \file
/// The page for a module with its profile.

#include "Report/Html.h"
#include "Report/Pages.h"
#include "Verify/Audit/Sketch.h"
#include "Verify/Print.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

double heatOf(const FunctionState &State) {
  double Heat = 0;
  for (const FunctionState::Block &B : State.Blocks)
    Heat += double(B.Runs.valueOr(0));
  return Heat;
}

std::string drawFunction(const FunctionState &State, unsigned MaxBlocks) {
  json::Value Sketch = sketch(State, std::nullopt, MaxBlocks);
  return toDot(TitledSketch{asText(demangle(State.Name)), Fields(&Sketch)});
}

Expected<std::string> writeProfilePage(const ProfiledModule &Profiled,
                                       Scratch &Files) {
  Page Out("Profile of " + asText(Profiled.M.getModuleIdentifier()));
  ArrayRef<FunctionState> Ran = ArrayRef(Profiled.Functions).take_while(heatOf);
  double Total = 0;
  for (const FunctionState &F : Ran)
    Total += heatOf(F);
  Out.paragraph(
      formatv("{0:N} of {1:N} functions ran, for {2} executions of blocks.",
              Ran.size(), Profiled.Functions.size(), grouped(Total)));

  std::vector<std::vector<Cell>> Rows;
  for (auto [Index, F] : enumerate(Ran)) {
    auto NumExact =
        count_if(F.Blocks, [](const auto &B) { return B.Runs.isExact(); });
    Rows.push_back(
        {{asText(demangle(F.Name)), std::nullopt,
          Index < Profiled.MaxDrawn ? "function-" + std::to_string(Index) : ""},
         Cell::percent(100 * heatOf(F) / Total),
         Cell::count(double(F.Blocks.front().Runs.valueOr(0))),
         Cell::count(double(F.Blocks.size())),
         Cell::count(double(NumExact))});
  }
  Out.heading("Functions");
  Out.table("functions", {"function", "share", "calls", "blocks", "exact"},
            Rows);

  Out.heading("The hottest functions");
  Out.paragraph(Legend);
  for (auto [Index, F] : enumerate(Ran.take_front(Profiled.MaxDrawn))) {
    Expected<std::string> SVG =
        toSVG(drawFunction(F, Profiled.MaxBlocks), Files);
    if (!SVG)
      return SVG;
    Out.figure("function-" + Twine(Index), asText(demangle(F.Name)), "", *SVG,
               Index == 0);
  }
  return Out.finish();
}

} // namespace flowkeep
