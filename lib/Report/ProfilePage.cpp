/// \file
/// The page for a module with its profile.

#include "Audit/Excerpt.h"
#include "Report/Html.h"
#include "Report/Listing.h"
#include "Report/Pages.h"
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
  json::Value Excerpt = excerpt(State, std::nullopt, MaxBlocks);
  return toDot(TitledExcerpt{asText(demangle(State.Name)), Fields(&Excerpt)});
}

constexpr size_t MaxRows = 100;

static Error addPaths(Page &Out, const RecordFile &File) {
  Expected<PathRecords> All = PathRecords::read(File);
  if (!All || All->Functions.empty())
    return All.takeError();
  std::vector<std::vector<Cell>> Rows;
  NumberedPath Path;
  Error Failure = PathRecords::forEach(
      to_vector_of<const PathRecord *>(make_pointer_range(All->Functions)),
      EntryOrder::ByCount, [&](const PathRecord &F, FlowKeepEntry Ran) {
        F.numbering().decode(Ran.Key, Path);
        auto Runs = double(Ran.Count);
        Rows.push_back({{displayName(F.Plan.Function)},
                        Cell::count(Runs),
                        Cell::percent(100 * Runs / All->Total),
                        Cell::percent(100 * Runs / double(F.Total)),
                        {describePath(F.Plan.CFG, Path)}});
        return Rows.size() != MaxRows;
      });
  Out.heading("Hot paths");
  Out.table(
      "paths",
      {"function", "count", "of the program", "of the function", "blocks"},
      Rows);
  return Failure;
}

static Error addValues(Page &Out, const RecordFile &File) {
  constexpr unsigned MaxValues = 3;
  Expected<ValueRecords> All = ValueRecords::read(File, MaxValues);
  if (!All || All->Sites.empty())
    return All.takeError();
  std::vector<std::vector<Cell>> Rows;
  for (const MeasuredValues *Values : rankedSites(*All)) {
    const ValueSite &Site = Values->Site;
    SmallVector<std::string> Top;
    for (auto [Key, Runs] : Values->Top)
      Top.push_back(formatv(
          "{0} ({1}{2:p0})", describeValue(*All, Site.Kind, Key),
          Values->IsExact ? "" : "~", double(Runs) / double(Values->Total)));
    if (Rows.size() != MaxRows)
      Rows.push_back({{displayName(Site.Function)},
                      Cell::count(Site.Block),
                      {valueKindName(Site.Kind).str()},
                      Cell::count(double(Values->Total)),
                      {join(Top, ", ")}});
  }
  Out.heading("Values");
  Out.table("values",
            {"function", "block", "kind", "count", "the most frequent"}, Rows);
  return Error::success();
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

  if (Profiled.Records)
    for (auto *Add : {addPaths, addValues})
      if (Error E = Add(Out, *Profiled.Records))
        return E;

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
