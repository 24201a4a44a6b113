/// \file
/// `flowkeep check`: how much of a profile still fits the code.

#include "Report/Listing.h"
#include "Run/Freshness.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace flowkeep {

namespace {

/// In percent of the weight that was checked.
struct Shares {
  explicit Shares(const Freshness &Found) {
    for (const FunctionFreshness &F : Found.Functions) {
      Total += F.Weight;
      if (F.State == FunctionFreshness::Fits) {
        Fits += F.Weight;
      } else {
        Carried += F.Carried;
        Stale.push_back(&F);
      }
    }
    stable_sort(Stale,
                [](const FunctionFreshness *A, const FunctionFreshness *B) {
                  return A->Weight > B->Weight;
                });
    Lost = of(Total - Fits - Carried);
    Fits = of(Fits);
    Carried = of(Carried);
    Unchecked = 100 * Found.Unchecked / (Total + Found.Unchecked);
  }
  double of(double Weight) const { return 100 * (Weight / Total); }

  double Total = 0, Fits = 0, Carried = 0, Lost = 0, Unchecked = 0;
  /// The heaviest first.
  std::vector<const FunctionFreshness *> Stale;
};

} // namespace

static StringRef stateOf(const FunctionFreshness &F) {
  return F.State == FunctionFreshness::Changed ? "changed" : "missing";
}

static void printText(const Shares &All, double Threshold, unsigned Top) {
  outs() << formatv("{0:f2}% of the profile's weight fits the code; the "
                    "threshold is {1:f2}%.\n",
                    All.Fits, Threshold);
  if (All.Unchecked > 0)
    outs() << formatv("That leaves out other files, which have {0:f2}% of the "
                      "whole profile.\n",
                      All.Unchecked);
  if (All.Stale.empty())
    return;
  outs() << formatv("{0:f2}% carries over as estimates, and {1:f2}% is "
                    "lost.\n\n   share  state    function\n",
                    All.Carried, All.Lost);
  for (const FunctionFreshness *F : ArrayRef(All.Stale).take_front(Top))
    outs() << formatv("{0,7:f2}%  {1}  {2}\n", All.of(F->Weight), stateOf(*F),
                      displayName(F->Function));
}

static void printJSON(const Shares &All, double Threshold, unsigned Top) {
  printObject(outs(), [&](json::OStream &JSON) {
    JSON.attribute("fits", All.Fits);
    JSON.attribute("estimated", All.Carried);
    JSON.attribute("lost", All.Lost);
    JSON.attribute("unchecked", All.Unchecked);
    JSON.attribute("threshold", Threshold);
    JSON.attributeArray("functions", [&] {
      for (const FunctionFreshness *F : ArrayRef(All.Stale).take_front(Top))
        JSON.object([&] {
          JSON.attribute("name", asText(F->Function.Name));
          addName(JSON, F->Function);
          JSON.attribute("state", stateOf(*F));
          JSON.attribute("share", All.of(F->Weight));
        });
    });
  });
}

Expected<Status> runCheck(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Path(
      "profile", cl::Required, cl::value_desc("file"),
      cl::desc("A .fkprof or a .profdata"), cl::cat(Category));
  static SourceOptions Sources(Category);
  static cl::opt<std::string> Database(
      cl::Positional, cl::desc("[compile_commands.json] [-- CLANG-ARGS]"),
      cl::cat(Category));
  static PercentOption Threshold(
      "threshold", cl::init(90), cl::value_desc("percent"),
      cl::desc("The status is 1 if less fits (default 90)"), cl::cat(Category));
  static TopOption Top("top", cl::init(10),
                       cl::desc("How many functions to list (default 10)"),
                       cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  if (Error E = parseOptions(
          Sources.takeArguments(Args), Category,
          "Says how much of a profile's weight is in functions that have not "
          "changed.\n\n"
          "  flowkeep check --profile=app.fkprof -- -O2 main.c lib.c\n"
          "  flowkeep check --profile=app.fkprof "
          "build/compile_commands.json\n"))
    return E;
  if (!Database.empty())
    Sources.Database = Database.getValue();
  if (Sources.empty())
    return createStringError("give clang's arguments after `--`, or a "
                             "compile_commands.json");

  Expected<ProfileFile> File = ProfileFile::open(Path);
  Expected<Freshness> Found =
      File ? measureFreshness(*File, Sources) : File.takeError();
  if (!Found)
    return Found.takeError();
  if (Found->Functions.empty())
    return createStringError(Path + ": no function of these sources ran in it");
  Shares All(*Found);
  (AsJSON ? printJSON : printText)(All, Threshold, Top);
  return All.Fits < Threshold ? Status::Fault : Status::Fine;
}

} // namespace flowkeep
