/// \file
/// `flowkeep report`: an audit, a profile or a trace as a page, or one CFG of
/// it.

#include "Format/TraceFormat.h"
#include "Profile/Import.h"
#include "Profile/Measured.h"
#include "ProfileData/ProfileFile.h"
#include "Report/AuditSummary.h"
#include "Report/Listing.h"
#include "Report/Pages.h"
#include "Verb.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

namespace {

enum class Format : uint8_t { HTML, SVG, Dot };

struct ReportOptions {
  cl::OptionCategory Category{"Options"};
  cl::cat Own{Category};
  cl::opt<std::string> Input{cl::Positional, cl::Required, Own,
                             cl::desc("AUDIT.json|MODULE|PROFDATA|TRACE")};
  cl::opt<std::string> Output{"o", Own, cl::init("-"), cl::value_desc("file"),
                              cl::desc("Where to write")};
  cl::opt<Format> Wanted{
      "format", Own, cl::desc("What to write (default: by the output's name)"),
      cl::values(clEnumValN(Format::HTML, "html", "A page"),
                 clEnumValN(Format::SVG, "svg", "One drawing"),
                 clEnumValN(Format::Dot, "dot", "One drawing, for Graphviz"))};
  cl::opt<std::string> Profile{"profile", Own, cl::value_desc("file"),
                               cl::desc("Load this profile into the module")};
  cl::opt<std::string> Truth{
      "truth", Own, cl::value_desc("file"),
      cl::desc("Mark the edges that this run disproves")};
  cl::opt<std::string> Function{
      "function", Own, cl::value_desc("name"),
      cl::desc("Draw this function (default: the hottest)")};
  cl::opt<unsigned> Rank{"finding", Own, cl::init(1), cl::value_desc("rank"),
                         cl::desc("Draw this finding of the audit")};
  cl::opt<unsigned> MaxBlocks{
      "max-blocks", Own, cl::init(60),
      cl::desc("Draw no more of a function (default 60)")};
  TopOption Top{"top", Own, cl::init(25),
                cl::desc("How many functions a page draws (default 25)")};

  Format format() const {
    if (Wanted.getNumOccurrences())
      return Wanted;
    return StringSwitch<Format>(sys::path::extension(Output))
        .CaseLower(".svg", Format::SVG)
        .CasesLower({".dot", ".gv"}, Format::Dot)
        .Default(Format::HTML);
  }
};

} // namespace

static Expected<std::string> finishDrawing(const std::string &Dot,
                                           Format Wanted, Scratch &Files) {
  return Wanted == Format::Dot ? Dot : toSVG(Dot, Files);
}

/// LLVM's parser recurses, and builds the whole value in memory.
static Error checkLimits(StringRef Text) {
  constexpr size_t MaxSize = size_t(256) << 20;
  constexpr int MaxDepth = 64;
  if (Text.size() > MaxSize)
    return createStringError("an audit may be at most 256 MiB");
  int Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size() && Depth <= MaxDepth; ++At) {
    char C = Text[At];
    InString ^= C == '"';
    if (InString)
      At += C == '\\';
    else
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
  }
  return Depth > MaxDepth ? createStringError("JSON may nest at most 64 deep")
                          : Error::success();
}

static Expected<std::string>
reportAudit(StringRef Text, const ReportOptions &Options, Scratch &Files) {
  if (Error E = checkLimits(Text))
    return inFile(Options.Input, std::move(E));
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return createStringError(Options.Input +
                             ": not JSON: " + toString(Parsed.takeError()));
  Fields Audit(&*Parsed);
  if (!Audit.has("audit"))
    return createStringError(Options.Input +
                             ": not the output of `flowkeep audit --json`");
  if (Audit.number("audit") > AuditVersion)
    return createStringError(
        Options.Input + ": the audit is of a newer version; upgrade FlowKeep");
  if (Options.format() == Format::HTML)
    return writeAuditPage(Audit, Files);
  std::vector<Fields> Findings = Audit.list("findings");
  if (Options.Rank == 0 || Options.Rank > Findings.size() ||
      !Findings[Options.Rank - 1].has("after"))
    return createStringError(Options.Input + ": it has no drawing of finding " +
                             Twine(Options.Rank) +
                             "; the audit's --top says how many it keeps");
  return finishDrawing(drawFinding(Findings[Options.Rank - 1]),
                       Options.format(), Files);
}

static Expected<std::vector<FunctionState>> statesOf(Module &M,
                                                     StringRef TruthPath) {
  std::vector<FunctionState> States;
  auto Add = [&](const FunctionProfile &P) {
    if (P.hasCounts())
      States.push_back(FunctionState::of(P));
  };
  if (TruthPath.empty()) {
    for (Function &F : M)
      Add(recoverProfile(F, {}).Profile);
    return States;
  }
  Expected<MeasuredProfile> Run = readMeasuredProfile(TruthPath);
  if (!Run)
    return Run.takeError();
  Expected<std::vector<std::string>> Warnings = matchProfile(
      M, *Run, [&](FunctionProfile &P, const MeasuredFunction &) { Add(P); });
  if (!Warnings)
    return inFile(TruthPath, Warnings.takeError());
  printWarnings(*Warnings);
  return States;
}

static Expected<std::string> reportModule(const ProfileFile &Input,
                                          const ReportOptions &Options,
                                          Scratch &Files) {
  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = readModule(Input, Ctx);
  if (!M)
    return M.takeError();
  ProfileSource Profile(Options.Profile);
  if (!Options.Profile.empty())
    if (Error E = loadProfileInto(**M, Profile))
      return E;
  ProfiledModule Profiled{
      **M, {}, std::max<unsigned>(Options.MaxBlocks, 1), Options.Top};
  if (Error E = statesOf(**M, Options.Truth).moveInto(Profiled.Functions))
    return E;
  if (!Options.Profile.empty())
    Profiled.Records = expectedToOptional(Profile.records());
  if (!Options.Function.empty())
    erase_if(Profiled.Functions, [&](const FunctionState &F) {
      return !isNamed({F.Name, std::nullopt}, Options.Function);
    });
  if (Profiled.Functions.empty())
    return createStringError(
        Options.Input + ": " +
        (Options.Function.empty()
             ? "it has no profile; give one with --profile"
             : "it has no counts for a function '" + Options.Function + "'"));
  stable_sort(Profiled.Functions,
              [](const FunctionState &A, const FunctionState &B) {
                return heatOf(A) > heatOf(B);
              });
  if (Options.format() == Format::HTML)
    return writeProfilePage(Profiled, Files);
  return finishDrawing(
      drawFunction(Profiled.Functions.front(), Profiled.MaxBlocks),
      Options.format(), Files);
}

static Expected<std::string> reportAny(const ReportOptions &Options,
                                       Scratch &Files) {
  Expected<ProfileFile> Input = openInput(Options.Input);
  if (!Input)
    return Input.takeError();
  StringRef Name = Options.Input, Text = Input->bytes();
  if (Input->kind() == ProfileKind::Indexed) {
    if (Options.format() != Format::HTML)
      return createStringError(Name + ": a .profdata has no CFG to draw; give "
                                      "a module, and this as --profile");
    Expected<std::vector<IndexedFunction>> Functions =
        Input->indexedFunctions();
    if (!Functions)
      return Functions.takeError();
    return writeIndexedPage(Name, *Functions);
  }
  if (Text.starts_with(FLOWKEEP_TRACE_MAGIC) || Name.ends_with(".fktrace")) {
    if (Options.format() != Format::HTML)
      return createStringError(Name + ": a trace is drawn only as HTML");
    if (!sys::fs::is_regular_file(Name))
      return createStringError(Name + ": a trace must be a regular file");
    return writeTracePage(Name);
  }
  if (isProfile(*Input) && Text.empty())
    return Input->wrongKind("a .profdata");
  std::string Converted;
  Text = asUTF8(Text, Converted);
  return Text.ltrim().starts_with("{") || Name.ends_with(".json")
             ? reportAudit(Text, Options, Files)
             : reportModule(*Input, Options, Files);
}

Expected<Status> runReport(Arguments Args) {
  static ReportOptions Options;
  if (Error E = parseOptions(
          Args, Options.Category,
          "Writes an audit, a module's profile or a trace as one HTML file "
          "that works "
          "offline.\n\n"
          "  flowkeep report audit.json -o audit.html\n"
          "  flowkeep report app.bc --profile=app.fkprof --function=main -o "
          "main.svg\n"))
    return E;
  if (!Options.Wanted.getNumOccurrences() &&
      is_contained({".png", ".pdf", ".jpg", ".jpeg"},
                   StringRef(sys::path::extension(Options.Output).lower())))
    return createStringError(Options.Output +
                             ": a report is .html, .svg or .dot");
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  Expected<std::string> Result = reportAny(Options, **Files);
  if (!Result)
    return Result.takeError();
  if (Error E = writeFile(Options.Output, *Result))
    return E;
  return Status::Fine;
}

} // namespace flowkeep
