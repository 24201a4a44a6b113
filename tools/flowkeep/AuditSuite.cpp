/// \file
/// `flowkeep audit --lit`: audits the passes that a lit suite runs.

#include "Report/Pages.h"
#include "Report/SuiteSummary.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct Options {
  cl::OptionCategory Category{"Options"};
  cl::cat Own{Category};
  cl::opt<bool> Lit{"lit", Own, cl::desc("Audit a lit suite")};
  cl::list<std::string> Paths{cl::Positional, cl::OneOrMore, Own,
                              cl::desc("PATH...")};
  cl::opt<std::string> Known{"baseline", Own, cl::value_desc("file"),
                             cl::desc("Accept the findings in this file")};
  cl::opt<bool> Update{"update-baseline", Own,
                       cl::desc("Write the present findings to that file")};
  cl::opt<bool> AsJSON{"json", Own,
                       cl::desc("Print JSON, which `report` reads")};
  cl::opt<std::string> Page{"html", Own, cl::value_desc("file"),
                            cl::desc("Also write the report there")};
  TopOption Top{"top", Own, cl::init(10),
                cl::desc("How many findings to draw (default 10)")};
  cl::opt<bool> Strict{"strict", Own,
                       cl::desc("List probabilities that are off by 1e-6")};
  cl::opt<bool> Keep{"keep", Own, cl::desc("Audit with FlowKeep's repairs on")};
  cl::opt<uint64_t> Seed{"seed", Own, cl::init(1),
                         cl::desc("The seed of the made-up profiles")};
  cl::opt<unsigned> Seconds{"timeout", Own, cl::init(60),
                            cl::value_desc("seconds"),
                            cl::desc("The limit for one test (default 60)")};
  cl::opt<unsigned> Jobs{
      "jobs", Own,
      cl::desc("Tests at a time (default: one for each processor)")};
  PluginOption Plugins{Category};
};

} // namespace

Expected<Status> runAuditOfSuite(Arguments Args) {
  static Options Given;
  if (Error E = Given.Plugins.check(parseOptions(
          Args, Given.Category,
          "Audits each use of opt in the RUN lines of lit tests.\n\n"
          "  flowkeep audit --lit test/Transforms --baseline=known.txt\n")))
    return E;
  if (Given.Update && Given.Known.empty())
    return createStringError("--update-baseline needs --baseline=FILE");
  Baseline Known(Given.Known);
  if (!Given.Known.empty() && (!Given.Update || sys::fs::exists(Given.Known)))
    if (Error E = Known.read())
      return E;
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();

  SuiteOptions How{foreignOptions(Args, Given.Category, Given.Plugins),
                   Given.Seconds, Given.Jobs};
  append_values(How.Flags, "--seed=" + utostr(Given.Seed),
                "--strict=" + utostr(Given.Strict),
                "--keep=" + utostr(Given.Keep));
  Expected<std::vector<TestResult>> Results =
      auditSuite(Given.Paths, How, **Files);
  if (!Results)
    return Results.takeError();
  SuiteSummary Summary(*Results, Known);
  json::Object Whole = Summary.toJSON(Given.Top);
  Whole["module"] = asText(join(Given.Paths, ", "));
  Whole["pipeline"] = "each test's passes";
  Whole["seed"] = uint64_t(Given.Seed);
  json::Value Audit(std::move(Whole));
  if (Given.AsJSON)
    outs() << formatv("{0:1}\n", Audit);
  else
    Summary.print(outs());

  if (!Given.Page.empty()) {
    Expected<std::string> Page = writeAuditPage(Fields(&Audit), **Files);
    if (Error E = Page ? writeFile(Given.Page, *Page) : Page.takeError())
      return E;
  }
  if (!Summary.numIn(TestResult::Judged) && !Summary.numNew())
    return createStringError(join(Given.Paths, ", ") + ": nothing was judged");
  if (Given.Update)
    if (Error E = writeFile(Given.Known, Summary.toBaseline()))
      return E;
  return Summary.numNew() && !Given.Update ? Status::Fault : Status::Fine;
}

} // namespace flowkeep
