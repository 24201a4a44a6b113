/// \file
/// `flowkeep show --contexts` and `--trips`.

#include "ProfileData/ContextRecords.h"
#include "Report/Profiles.h"
#include "Run/Console.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct Context {
  const FunctionContexts *Of;
  const FunctionContexts::Chain *Calls;
  ArrayRef<double> Counts;

  ArrayRef<double> blocks() const { return Of->blocksIn(Counts); }
};

struct OwnedExit : LoopExit {
  const FunctionContexts *Of;
};

} // namespace

/// Keeps the hottest, in order.
template <typename T, typename HeatT>
static void rank(std::vector<T> &Items, Top Limit, HeatT Heat) {
  stable_sort(Items, [&](const T &A, const T &B) { return Heat(A) > Heat(B); });
  double Total = sum_of(map_range(Items, Heat)), Covered = 0;
  size_t Kept = 0;
  for (; Kept != Items.size() && Heat(Items[Kept]) > 0 &&
         Limit.wantsMore(Kept, Covered);
       ++Kept)
    Covered += Heat(Items[Kept]) / Total;
  Items.resize(Kept);
}

static Expected<std::vector<const FunctionContexts *>>
functionsNamed(ContextRecords &All, StringRef Name, StringRef Kind) {
  std::vector<const FunctionContexts *> Found;
  for (uint64_t Id : All.functions())
    if (const FunctionContexts *F = All.find(Id);
        isNamed(F->Plan.Function, Name))
      Found.push_back(F);
  if (All.functions().empty())
    return createStringError("it has no " + Kind +
                             "; build with --generate=" + Kind);
  if (Found.empty())
    return createStringError("no function named '" + Name + "' ran");
  stable_sort(Found, [](const FunctionContexts *A, const FunctionContexts *B) {
    return A->Plan.Function.Name < B->Plan.Function.Name;
  });
  return Found;
}

static void printJSON(json::OStream &JSON, const ContextRecords &All,
                      const Context &Own) {
  addName(JSON, Own.Of->Plan.Function);
  JSON.attributeArray("callers", [&] {
    for (uint64_t Id : *Own.Calls)
      JSON.object([&] {
        auto [Caller, Call] = All.callOf(Id);
        addName(JSON, Caller->Function);
        JSON.attribute("call", Call);
      });
  });
  for (auto [Key, Counts] :
       {std::pair("blocks", Own.blocks()),
        std::pair("edges", Own.Counts.take_front(Own.Of->blockAt(0)))})
    JSON.attribute(Key, json::Array(map_range(Counts, wholeCount)));
}

Error showContexts(raw_ostream &OS, const RecordFile &File,
                   StringRef OnlyFunction, Top Limit, bool AsJSON) {
  Expected<ContextRecords> All = ContextRecords::read(File);
  auto Functions =
      All ? functionsNamed(*All, OnlyFunction, "contexts") : All.takeError();
  if (!Functions)
    return Functions.takeError();
  std::vector<Context> Contexts;
  for (const FunctionContexts *F : *Functions)
    for (const auto &[Calls, Counts] : F->Contexts)
      Contexts.push_back({F, &Calls, Counts});
  rank(Contexts, Limit,
       [](const Context &Own) { return sum_of(Own.blocks()); });

  if (AsJSON) {
    printObject(OS, [&](json::OStream &JSON) {
      JSON.attributeArray("contexts", [&] {
        for (const Context &Own : Contexts)
          JSON.object([&] { printJSON(JSON, *All, Own); });
      });
    });
    return Error::success();
  }
  OS << "    blocks run         calls  function, and the calls that led to "
        "it\n";
  for (const Context &Own : Contexts) {
    OS << formatv("{0,14}{1,14}  {2}\n", wholeCount(sum_of(Own.blocks())),
                  wholeCount(Own.blocks().front()),
                  displayName(Own.Of->Plan.Function));
    for (uint64_t Id : *Own.Calls)
      if (auto [Caller, Call] = All->callOf(Id); Call < Caller->Calls.size())
        OS.indent(32) << formatv(
            "from call {0} of {1}, in {2}\n", Call,
            displayName(Caller->Function),
            describeBlock(Caller->Counters.CFG, Caller->Calls[Call].Block));
  }
  return Error::success();
}

Error showTrips(raw_ostream &OS, const RecordFile &File, StringRef OnlyFunction,
                Top Limit, bool AsJSON) {
  Expected<ContextRecords> All = ContextRecords::read(File);
  auto Functions =
      All ? functionsNamed(*All, OnlyFunction, "trips") : All.takeError();
  if (!Functions)
    return Functions.takeError();
  std::vector<OwnedExit> Exits;
  for (const FunctionContexts *F : *Functions)
    for (const LoopExit &Own : F->loopExits())
      Exits.push_back({Own, F});
  if (Exits.empty())
    printWarnings(
        std::string("no loop ran there, or --generate did not have trips"));
  rank(Exits, Limit, [](const LoopExit &Own) { return sum_of(Own.Bins); });

  if (AsJSON) {
    printObject(OS, [&](json::OStream &JSON) {
      JSON.attributeArray("exits", [&] {
        for (const OwnedExit &Own : Exits)
          JSON.object([&] {
            const Shape &CFG = Own.Of->Plan.Counters.CFG;
            addName(JSON, Own.Of->Plan.Function);
            JSON.attribute("header", asText(CFG.nameOf(Own.Header)));
            JSON.attribute("block", asText(CFG.nameOf(Own.Block)));
            ArrayRef<double> Bins = Own.Bins;
            JSON.attribute("small",
                           json::Array(map_range(Bins.take_front(SmallTrips),
                                                 wholeCount)));
            JSON.attribute("residues",
                           json::Array(map_range(Bins.drop_front(SmallTrips),
                                                 wholeCount)));
          });
      });
    });
    return Error::success();
  }
  for (const OwnedExit &Own : Exits) {
    const Shape &CFG = Own.Of->Plan.Counters.CFG;
    OS << formatv("{0}: the loop at {1} was left from {2}\n",
                  displayName(Own.Of->Plan.Function),
                  describeBlock(CFG, Own.Header),
                  describeBlock(CFG, Own.Block));
    for (auto [Bin, Times] : enumerate(Own.Bins))
      if (Times > 0)
        OS << formatv("{0,14} times after {1}{2} back edges\n",
                      wholeCount(Times), Bin,
                      Bin < SmallTrips ? "" : " + " + utostr(SmallTrips) + "n");
  }
  return Error::success();
}

} // namespace flowkeep
