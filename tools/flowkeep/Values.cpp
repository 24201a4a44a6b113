/// \file
/// `flowkeep values`: the targets, sizes and operands that were seen.

#include "ProfileData/ProfileFile.h"
#include "Report/Listing.h"
#include "Verb.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

static uint64_t remainderOf(const MeasuredValues &Values) {
  uint64_t Left = Values.Total;
  for (FlowKeepEntry Value : Values.Top)
    Left -= Value.Count;
  return Left;
}

static void printText(const ValueRecords &All, const MeasuredValues &Values) {
  const ValueSite &Site = Values.Site;
  outs() << formatv("{0}, block #{1}{2}: {3}, {4} times\n",
                    displayName(Site.Function), Site.Block,
                    Site.Line ? ", line " + utostr(Site.Line) : "",
                    valueKindName(Site.Kind), Values.Total);
  auto Row = [&](uint64_t Runs, StringRef What) {
    outs() << formatv("{0,14}{1,9:p}  {2}\n",
                      (Values.IsExact ? "" : "~") + utostr(Runs),
                      double(Runs) / double(Values.Total), What);
  };
  for (auto [Key, Runs] : Values.Top)
    Row(Runs, describeValue(All, Site.Kind, Key));
  if (uint64_t Rest = remainderOf(Values))
    Row(Rest, "(the rest)");
}

static void printJSON(json::OStream &JSON, const ValueRecords &All,
                      const MeasuredValues &Values) {
  const ValueSite &Site = Values.Site;
  addName(JSON, Site.Function);
  JSON.attribute("block", Site.Block);
  if (Site.Line)
    JSON.attribute("line", Site.Line);
  JSON.attribute("kind", valueKindName(Site.Kind));
  JSON.attribute("total", Values.Total);
  JSON.attribute("quality", qualityName(Values.IsExact ? Quality::Exact
                                                       : Quality::Estimated));
  JSON.attributeArray("values", [&] {
    for (FlowKeepEntry Value : Values.Top)
      JSON.object([&] {
        if (Site.Kind == ValueKind::SwitchOperand)
          JSON.attribute("value", int64_t(Value.Key));
        else if (Site.Kind == ValueKind::MemorySize)
          JSON.attribute("value", Value.Key);
        else if (auto Target = All.Targets.find(Value.Key);
                 Target != All.Targets.end())
          addName(JSON, Target->second);
        JSON.attribute("count", Value.Count);
      });
  });
  JSON.attribute("remainder", remainderOf(Values));
}

Expected<Status> runValues(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                   cl::desc("PROFILE"), cl::cat(Category));
  static TopOption MaxValues(
      "top", cl::init(5), cl::desc("How many values for each site (default 5)"),
      cl::cat(Category));
  static cl::opt<std::string> Only("function", cl::desc("Only this function's"),
                                   cl::value_desc("name"), cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  if (Error E =
          parseOptions(Args, Category,
                       "Lists the targets of indirect calls, the sizes of "
                       "memory operations and the\n"
                       "operands of switches. `~` marks a site where some were "
                       "not told apart.\n\n"
                       "  flowkeep values --function=dispatch app.fkprof\n"))
    return E;
  Expected<RecordFile> File = readRecordFile(Path);
  if (!File)
    return File.takeError();
  Expected<ValueRecords> All =
      inFile(Path, ValueRecords::read(*File, MaxValues));
  if (!All)
    return All.takeError();
  if (All->Sites.empty() && All->Targets.empty())
    return createStringError(
        Path + ": it has no values; build with --generate=values");
  std::vector<const MeasuredValues *> Sites = rankedSites(*All);
  erase_if(Sites, [](const MeasuredValues *Values) {
    return !isNamed(Values->Site.Function, Only);
  });
  if (All->Sites.empty())
    printWarnings(Path + ": no indirect call, memory operation or switch ran");
  if (Sites.empty() && !Only.empty())
    return createStringError(Path + ": no function named '" + Only +
                             "' has values");

  if (AsJSON)
    printObject(outs(), [&](json::OStream &JSON) {
      JSON.attributeArray("sites", [&] {
        for (const MeasuredValues *Values : Sites)
          JSON.object([&] { printJSON(JSON, *All, *Values); });
      });
    });
  else
    for (const MeasuredValues *Values : Sites)
      printText(*All, *Values);
  return Status::Fine;
}

} // namespace flowkeep
