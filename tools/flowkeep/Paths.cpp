/// \file
/// `flowkeep paths`: the paths that ran.

#include "ProfileData/ProfileFile.h"
#include "Report/Listing.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct PathsOptions {
  cl::OptionCategory Category{"Options"};
  cl::cat Own{Category};
  cl::opt<std::string> File{cl::Positional, cl::Required, Own,
                            cl::desc("PROFILE")};
  cl::opt<std::string> Limit{
      "top", Own, cl::init("20"), cl::value_desc("N|N%|all"),
      cl::desc("How many paths, or what share of all runs (default 20)")};
  cl::opt<EntryOrder> Order{
      "order", Own, cl::init(EntryOrder::ByCount), cl::desc("The order"),
      cl::values(
          clEnumValN(EntryOrder::ByCount, "count", "The most frequent first"),
          clEnumValN(EntryOrder::ByKey, "number",
                     "By function, and then by number"))};
  cl::opt<std::string> Function{"function", Own, cl::value_desc("name"),
                                cl::desc("Only this function's")};
  cl::list<std::string> Through{
      "through", Own, cl::CommaSeparated, cl::value_desc("blocks"),
      cl::desc("Only those with all these blocks: names, or #positions")};
  cl::opt<uint64_t> Number{"number", Own,
                           cl::desc("Only the path with this number")};
  cl::opt<bool> AsJSON{"json", Own, cl::desc("Print JSON")};
};

} // namespace

static std::optional<unsigned> findBlock(const Shape &CFG, StringRef Name) {
  Name = Name.trim();
  Name.consume_front("%");
  for (unsigned Block : seq(CFG.Blocks.size()))
    if (CFG.Signatures[Block].Name == Name)
      return Block;
  Name.consume_front("#");
  unsigned Block = 0;
  return to_integer(Name, Block, 10) && Block < CFG.Blocks.size()
             ? std::optional(Block)
             : std::nullopt;
}

static void printJSON(json::OStream &JSON, const PathRecords &All,
                      const PathRecord &F, FlowKeepEntry Ran,
                      const NumberedPath &Path) {
  JSON.object([&] {
    addName(JSON, F.Plan.Function);
    JSON.attribute("number", Ran.Key);
    JSON.attribute("count", Ran.Count);
    JSON.attribute("quality", qualityName(F.isInexact() ? Quality::Estimated
                                                        : Quality::Exact));
    JSON.attribute("function_share", double(Ran.Count) / double(F.Total));
    JSON.attribute("program_share", double(Ran.Count) / All.Total);
    JSON.attribute("blocks", json::Array(Path.Blocks));
    JSON.attribute("successors", json::Array(Path.Successors));
    if (Path.Successors.size() == Path.Blocks.size())
      JSON.attribute("next", F.Plan.CFG.Blocks[Path.Blocks.back()]
                                 .Successors[Path.Successors.back()]);
    JSON.attributeArray("names", [&] {
      for (unsigned Block : Path.Blocks)
        JSON.value(asText(F.Plan.CFG.nameOf(Block)));
    });
  });
}

static Error listPaths(
    const PathRecords &All, const PathsOptions &Options,
    function_ref<void(const PathRecord &, FlowKeepEntry, const NumberedPath &)>
        Show) {
  Expected<Top> Limit = Top::parse(Options.Limit);
  if (!Limit)
    return Limit.takeError();
  std::vector<const PathRecord *> Chosen;
  DenseMap<const PathRecord *, SmallVector<unsigned>> Wanted;
  double Total = 0, Covered = 0;
  for (const PathRecord &F : All.Functions) {
    if (!isNamed(F.Plan.Function, Options.Function))
      continue;
    for (const std::string &Name : Options.Through) {
      std::optional<unsigned> Block = findBlock(F.Plan.CFG, Name);
      if (!Block)
        return createStringError("function '" + F.Plan.Function.Name +
                                 "' has no block '" + Name + "'");
      Wanted[&F].push_back(*Block);
    }
    Chosen.push_back(&F);
    Total += double(F.Total);
  }
  if (Chosen.empty())
    return createStringError("no function named '" + Options.Function +
                             "' ran a path");

  uint64_t Shown = 0;
  NumberedPath Path;
  bool HasNumber = Options.Number.getNumOccurrences();
  return PathRecords::forEach(
      Chosen, Options.Order, [&](const PathRecord &F, FlowKeepEntry Ran) {
        if (!Limit->wantsMore(Shown, Covered / Total))
          return false;
        if (HasNumber && Ran.Key != Options.Number)
          return true;
        F.numbering().decode(Ran.Key, Path);
        if (all_of(Wanted.lookup(&F), [&](unsigned Block) {
              return is_contained(Path.Blocks, Block);
            })) {
          Show(F, Ran, Path);
          ++Shown;
          Covered += double(Ran.Count);
        }
        return true;
      });
}

Expected<Status> runPaths(Arguments Args) {
  static PathsOptions Options;
  if (Error E = parseOptions(Args, Options.Category,
                             "Lists the paths in a profile. A block in "
                             "brackets is where the next path "
                             "starts.\n\n"
                             "  flowkeep paths --top=80% app.fkprof\n"
                             "  flowkeep paths --function=parse "
                             "--through=if.then,#7 app.fkprof\n"))
    return E;
  if (Options.Function.empty() &&
      (!Options.Through.empty() || Options.Number.getNumOccurrences()))
    return createStringError("--through and --number need --function");
  Expected<PathRecords> All = readPathRecords(Options.File);
  if (!All)
    return All.takeError();
  if (All->Functions.empty())
    return createStringError(Options.File +
                             ": it has no paths; build with --generate=paths");

  std::optional<json::OStream> JSON;
  bool HasStarted = false;
  auto Start = [&] {
    if (std::exchange(HasStarted, true))
      return;
    if (!Options.AsJSON) {
      outs() << "         count  program  function  path\n";
      return;
    }
    JSON.emplace(outs()).objectBegin();
    JSON->attributeBegin("paths");
    JSON->arrayBegin();
  };
  Error Failure = listPaths(
      *All, Options,
      [&](const PathRecord &F, FlowKeepEntry Ran, const NumberedPath &Path) {
        Start();
        if (JSON)
          printJSON(*JSON, *All, F, Ran, Path);
        else
          outs() << formatv("{0,14}{1,9:p}{2,10:p}  {3} {4}: {5}\n",
                            (F.isInexact() ? "~" : "") + utostr(Ran.Count),
                            double(Ran.Count) / All->Total,
                            double(Ran.Count) / double(F.Total),
                            displayName(F.Plan.Function), Ran.Key,
                            describePath(F.Plan.CFG, Path));
      });
  if (!Failure)
    Start();
  if (JSON) {
    JSON->arrayEnd();
    JSON->attributeEnd();
    JSON->objectEnd();
    outs() << '\n';
  }
  if (Failure)
    return inFile(Options.File, std::move(Failure));
  return Status::Fine;
}

} // namespace flowkeep
