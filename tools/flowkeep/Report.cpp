/// \file
/// `flowkeep report`: an audit, a profile or a trace as a page, or one CFG of
/// it.

#include "Format/TraceFormat.h"
#include "Profile/Import.h"
#include "Profile/Measured.h"
#include "ProfileData/ProfileFile.h"
#include "Report/AuditSummary.h"
#include "Report/BuildPage.h"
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
                             cl::desc("PROFILE|AUDIT.json|MODULE|TRACE")};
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
                cl::desc("How many functions a page draws (default 25, or for "
                         "a .fkprof 3000)")};
  SourceFolderOption SourceFolders{Category};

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

static Expected<std::string> reportAudit(const ProfileFile &Input,
                                         const ReportOptions &Options,
                                         Scratch &Files) {
  Expected<json::Value> Parsed = readJSON(Input);
  if (!Parsed)
    return Parsed.takeError();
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

static Expected<std::string> reportBuild(const ProfileFile &Input,
                                         const ReportOptions &Options) {
  constexpr unsigned MaxDetailed = 3000;
  if (Options.format() != Format::HTML || !Options.Function.empty() ||
      !Options.Profile.empty() || !Options.Truth.empty())
    return createStringError(
        Input.path() + ": a profile alone gives one page of all its functions; "
                       "to draw one, give a module, and this as --profile");
  auto Profile = readForReport(Input, /*WithEvidence=*/true);
  if (!Profile)
    return Profile.takeError();
  return writeBuildPage(
      Input.path(), **Profile,
      {Options.Top.getNumOccurrences() ? Options.Top : MaxDetailed,
       std::max<unsigned>(Options.MaxBlocks, 1), Options.SourceFolders});
}

static Expected<std::string> reportAny(const ReportOptions &Options,
                                       Scratch &Files) {
  Expected<ProfileFile> Input = openInput(Options.Input);
  if (!Input)
    return Input.takeError();
  StringRef Name = Options.Input, Text = Input->bytes();
  if (Input->kind() == ProfileKind::Measured)
    return reportBuild(*Input, Options);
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
    return Input->wrongKind("a .fkprof or a .profdata");
  std::string Converted;
  Text = asUTF8(Text, Converted);
  return Text.ltrim().starts_with("{") || Name.ends_with(".json")
             ? reportAudit(*Input, Options, Files)
             : reportModule(*Input, Options, Files);
}

Expected<Status> runReport(Arguments Args) {
  static ReportOptions Options;
  if (Error E = parseOptions(
          Args, Options.Category,
          "Writes a profile, an audit, a module or a trace as one HTML file "
          "that works\n"
          "offline.\n\n"
          "  flowkeep report app.fkprof -o app.html\n"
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
