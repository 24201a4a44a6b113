/// \file
/// `flowkeep show` and `flowkeep report` on a .profdata. Without the IR its
/// counters belong to no block, so it is listed by function.

#include "Report/Html.h"
#include "Report/Pages.h"
#include "Report/Profiles.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

static uint64_t largestCounter(const IndexedFunction &F) {
  return F.Counters.empty() ? 0 : *max_element(F.Counters);
}

/// The functions that ran, hottest first.
static std::vector<const IndexedFunction *>
rank(ArrayRef<IndexedFunction> Functions) {
  std::vector<std::pair<double, const IndexedFunction *>> Ran;
  for (const IndexedFunction &F : Functions)
    if (largestCounter(F))
      Ran.emplace_back(-F.total(), &F);
  stable_sort(Ran, less_first());
  auto Ranked = make_second_range(Ran);
  return {Ranked.begin(), Ranked.end()};
}

double totalOf(ArrayRef<IndexedFunction> Functions) {
  return sum_of(map_range(Functions, std::mem_fn(&IndexedFunction::total)),
                0.0);
}

Error showIndexed(raw_ostream &OS, std::vector<IndexedFunction> Functions,
                  StringRef OnlyFunction, Top Limit, bool AsJSON) {
  double Total = totalOf(Functions);
  erase_if(Functions,
           [&](const IndexedFunction &F) { return !isNamed(F, OnlyFunction); });
  if (Functions.empty() && !OnlyFunction.empty())
    return createStringError("it has no function '" + OnlyFunction + "'");
  if (AsJSON) {
    printObject(OS, [&](json::OStream &JSON) {
      JSON.attributeArray("functions", [&] {
        for (const IndexedFunction &F : Functions)
          JSON.object([&] {
            JSON.attribute("name", asText(F.Name));
            addName(JSON, F);
            JSON.attribute("counters", json::Array(F.Counters));
          });
      });
    });
    return Error::success();
  }

  std::vector<const IndexedFunction *> Ran = rank(Functions);
  OS << formatv("{0} of {1} functions ran. A share is of the sum of all "
                "counters, {2:f0}.\n\n"
                "   share       largest  function\n",
                Ran.size(), Functions.size(), Total);
  double Covered = 0;
  for (auto [Index, F] : enumerate(Ran)) {
    double Share = F->total() / Total;
    if (!Limit.wantsMore(Index, std::exchange(Covered, Covered + Share)))
      break;
    OS << formatv("{0,8:p}{1,14}  {2}\n", Share, largestCounter(*F),
                  displayName(*F));
  }
  OS << "\nFor its blocks, load it into a module with profile-load, and "
        "show that.\n";
  return Error::success();
}

std::string writeIndexedPage(StringRef Path,
                             ArrayRef<IndexedFunction> Functions) {
  std::vector<const IndexedFunction *> Ran = rank(Functions);
  double Total = totalOf(Functions);
  Page Out("Profile " + asText(Path));
  Out.paragraph(formatv("{0:N} of {1:N} functions ran. To draw their blocks, "
                        "report on a module, with this file as --profile.",
                        Ran.size(), Functions.size()));
  std::vector<std::vector<Cell>> Rows;
  Rows.reserve(Ran.size());
  for (const IndexedFunction *F : Ran)
    Rows.push_back({{asText(displayName(*F))},
                    Cell::percent(100 * F->total() / Total),
                    Cell::count(double(largestCounter(*F))),
                    Cell::count(double(F->Counters.size()))});
  Out.heading("Functions");
  Out.table("functions", {"function", "share", "largest counter", "counters"},
            Rows);
  return Out.finish();
}

} // namespace flowkeep
