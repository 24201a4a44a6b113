/// \file
/// `flowkeep trace`: the accesses in a .fktrace, or their totals.

#include "Report/Listing.h"
#include "Report/TraceSummary.h"
#include "Run/Process.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

enum class Format : uint8_t { Text, CSV };

/// Prints a line for each access. What is the site's is formatted once.
class AccessPrinter {
public:
  AccessPrinter(raw_ostream &OS, Format Wanted)
      : OS(OS), IsCSV(Wanted == Format::CSV) {
    if (IsCSV)
      OS << "thread,direction,address,size,kind,site,function,instruction,"
            "position,file,line,value\n";
  }

  void print(const FlowKeepAccess &Access) {
    if (Access.Site >= Sites.size())
      Sites.resize(Access.Site + 1);
    std::string &Site = Sites[Access.Site];
    if (Site.empty())
      Site = describe(Access);
    char Gap = IsCSV ? ',' : ' ';
    OS << Access.Thread << Gap << (Access.IsWrite ? 'W' : 'R') << Gap;
    write_hex(OS, Access.Address, HexPrintStyle::PrefixLower);
    OS << Gap << Access.Size << Gap << Site;
    if (Access.Value) {
      OS << (IsCSV ? "0x" : " = 0x");
      for (uint8_t Byte : reverse(ArrayRef(
               static_cast<const uint8_t *>(Access.Value), Access.Size)))
        OS << hexdigit(Byte >> 4, true) << hexdigit(Byte & 15, true);
    }
    OS << '\n';
  }

private:
  /// On one line. A spreadsheet does not take it for a formula.
  std::string field(StringRef Raw) const {
    std::string Text = asText(Raw);
    std::replace_if(
        Text.begin(), Text.end(), [](uint8_t C) { return C < ' '; }, '?');
    if (!IsCSV)
      return Text;
    if (!Text.empty() && StringRef("=+-@").contains(Text.front()))
      Text.insert(0, "'");
    if (Text.find_first_of(",\"") == std::string::npos)
      return Text;
    return '"' + join(split(Text, '"'), "\"\"") + '"';
  }

  std::string describe(const FlowKeepAccess &Access) const {
    return formatv(IsCSV ? "{0},{1},{2},{3},{4},{5},{6},"
                         : "{0} {1} {2} {3}#{4} {5}:{6}",
                   accessKindName(Access.Kind), Access.Site,
                   field(Access.Function), field(Access.Instruction),
                   Access.Position, field(Access.File), Access.Line);
  }

  raw_ostream &OS;
  bool IsCSV;
  std::vector<std::string> Sites;
};

struct TraceOptions {
  cl::OptionCategory Category{"Options"};
  cl::cat Own{Category};
  cl::opt<std::string> Path{cl::Positional, cl::Required, Own,
                            cl::desc("TRACE")};
  cl::opt<bool> Summary{"summary", Own, cl::desc("Print totals and hot sites")};
  cl::opt<bool> AsJSON{"json", Own, cl::desc("Print the summary as JSON")};
  TopOption Top{"top", Own, cl::init(15),
                cl::desc("How many sites a summary has (default 15)")};
  cl::opt<Format> Wanted{
      "format", Own, cl::desc("How to list accesses"),
      cl::values(clEnumValN(Format::Text, "text", "The default"),
                 clEnumValN(Format::CSV, "csv", "With a header"))};
  cl::opt<std::string> Function{"function", Own, cl::value_desc("name"),
                                cl::desc("Only this function's accesses")};
  cl::opt<unsigned> Thread{"thread", Own,
                           cl::desc("Only this thread's accesses")};
  cl::opt<std::string> Output{"o", Own, cl::init("-"), cl::value_desc("file"),
                              cl::desc("Where to write")};
};

} // namespace

/// Visits the accesses that were asked for.
static Expected<TraceEnding>
readChosen(const TraceOptions &Options,
           function_ref<void(const FlowKeepAccess &)> Visit) {
  DenseMap<const char *, bool> IsChosen;
  bool HasAny = false, HasFunction = Options.Function.empty();
  Expected<TraceEnding> Ending =
      readTrace(Options.Path, [&](const FlowKeepAccess &Access) {
        if (!Options.Function.empty()) {
          auto [Known, IsNew] = IsChosen.try_emplace(Access.Function);
          if (IsNew)
            Known->second =
                isNamed({Access.Function, std::nullopt}, Options.Function);
          if (!Known->second)
            return true;
          HasFunction = true;
        }
        if (!Options.Thread.getNumOccurrences() ||
            Access.Thread == Options.Thread) {
          HasAny = true;
          Visit(Access);
        }
        return true;
      });
  if (Ending)
    printWarnings(traceWarnings(Options.Path, *Ending));
  if (Ending && !HasFunction)
    return createStringError(Options.Path + ": no function named '" +
                             Options.Function + "' has accesses");
  if (Ending && !HasAny)
    printWarnings(Options.Path +
                  (Options.Thread.getNumOccurrences()
                       ? ": that thread has no accesses; threads count from 1"
                       : ": it has no accesses"));
  return Ending;
}

static Error listAccesses(const TraceOptions &Options, raw_ostream &OS) {
  AccessPrinter Printer(OS, Options.Wanted);
  uint64_t Unrecorded = 0;
  Error E = readChosen(Options, [&](const FlowKeepAccess &Access) {
              if (Access.Kind == FlowKeepUnrecorded)
                ++Unrecorded;
              else
                Printer.print(Access);
            }).takeError();
  if (Unrecorded)
    printWarnings(
        formatv("{0}: the accesses of some instructions are not recorded "
                "(executions: {1}); --summary names them",
                StringRef(Options.Path), Unrecorded)
            .str());
  return E;
}

static Error summarise(const TraceOptions &Options, raw_ostream &OS) {
  TraceSummary Totals;
  Expected<TraceEnding> Ending = readChosen(
      Options, [&](const FlowKeepAccess &Access) { Totals.add(Access); });
  if (!Ending)
    return Ending.takeError();
  if (!Options.AsJSON) {
    Totals.print(OS, Options.Top);
    return Error::success();
  }
  constexpr StringRef Endings[] = {"complete", "limit", "cut short"};
  json::OStream JSON(OS, 1);
  JSON.object([&] {
    JSON.attribute("ending", Endings[Ending->Reason]);
    JSON.attribute("lost_groups", Ending->LostGroups);
    Totals.print(JSON, Options.Top);
  });
  OS << '\n';
  return Error::success();
}

Expected<Status> runTrace(Arguments Args) {
  static TraceOptions Options;
  if (Error E =
          parseOptions(Args, Options.Category,
                       "Lists the memory accesses of a program that was built "
                       "with `flowkeep cc --trace`.\n"
                       "A line has the thread, R or W, the address, the size, "
                       "the kind, and the site: its\n"
                       "number, function, instruction and source line.\n\n"
                       "  flowkeep trace --summary app.fktrace\n"
                       "  flowkeep trace --format=csv --function=sort "
                       "app.fktrace -o sort.csv\n"))
    return E;
  bool Summarises = Options.Summary || Options.AsJSON;
  if (Summarises && Options.Wanted == Format::CSV)
    return createStringError("a summary is text or JSON, not CSV");
  if (Error E = writeFile(Options.Output, [&](raw_ostream &OS) {
        return (Summarises ? summarise : listAccesses)(Options, OS);
      }))
    return E;
  return Status::Fine;
}

} // namespace flowkeep
