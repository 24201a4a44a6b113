/// \file
/// `flowkeep diff`: how true a module's profile is, going by a run of it.

#include "ProfileData/ProfileFile.h"
#include "Report/Profiles.h"
#include "Run/Refit.h"
#include "Verb.h"
#include "Verify/Accuracy.h"
#include "Verify/Print.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace flowkeep {

static void printText(const Accuracy &A) {
  outs() << formatv("misdirected        {0:f3}%\n"
                    "off                {1:f2}%\n"
                    "overlap            {2:f2}%\n"
                    "branches that ran  {3} ({4} exact, {5} without weights)\n"
                    "false exact counts {6}\n",
                    A.Misdirected, A.Off, A.Overlap, A.Branches, A.Exact,
                    A.WithoutWeights, A.FalseExact.size());
  for (const std::string &Fault : A.FalseExact)
    outs() << "  " << Fault << '\n';
  if (!A.Worst.empty())
    outs() << "worst branches, with their part of misdirected\n";
  for (const std::string &Branch : A.Worst)
    outs() << "  " << Branch << '\n';
}

static void printJSON(const Accuracy &A) {
  json::Array FalseExact;
  for (const std::string &Fault : A.FalseExact)
    FalseExact.push_back(asText(Fault));
  json::Value Report = json::Object{{"misdirected", A.Misdirected},
                                    {"off", A.Off},
                                    {"overlap", A.Overlap},
                                    {"branches", A.Branches},
                                    {"exact", A.Exact},
                                    {"without_weights", A.WithoutWeights},
                                    {"false_exact", std::move(FalseExact)}};
  outs() << formatv("{0:1}\n", Report);
}

Expected<Status> runDiff(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> ModulePath(cl::Positional, cl::Required,
                                         cl::desc("MODULE|PROFILE"),
                                         cl::cat(Category));
  static cl::opt<std::string> RunPath(cl::Positional, cl::Required,
                                      cl::desc("MODULE|PROFILE"),
                                      cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  static PercentOption Threshold(
      "threshold", cl::init(0), cl::value_desc("percent"),
      cl::desc("The status is 1 if the overlap is less"), cl::cat(Category));
  if (Error E = parseOptions(
          Args, Category,
          "Compares the profile in a module with a run of that module. The "
          "status is 1\n"
          "if a count that is labelled exact differs from the run.\n\n"
          "  flowkeep diff out.bc rerun.fkprof\n\nGiven two profiles or two "
          "modules, it says "
          "how far they overlap.\n\n  flowkeep diff training.fkprof "
          "production.fkprof\n"))
    return E;

  // A sum of shares may fall just short of the whole.
  auto IsBelow = [](double Overlap) { return Overlap + 1e-6 < Threshold; };
  Expected<ProfileFile> First = openInput(ModulePath);
  Expected<ProfileFile> Second = First ? openInput(RunPath) : First.takeError();
  if (!Second)
    return Second.takeError();
  if (!isProfile(*Second))
    for (ProfileFile *File : {&*First, &*Second})
      if (Error E = isProfile(*File) ? Error::success()
                                     : takeProfileOf(*File).moveInto(*File))
        return E;
  if (isProfile(*First)) {
    Expected<double> Overlap = diffProfiles(outs(), *First, *Second, AsJSON);
    if (!Overlap)
      return Overlap.takeError();
    return IsBelow(*Overlap) ? Status::Fault : Status::Fine;
  }
  if (Second->kind() == ProfileKind::Indexed)
    return createStringError(
        RunPath + ": a .profdata does not count every edge, so it cannot judge "
                  "a module; count a run with -passes=profile-gen");
  Expected<MeasuredProfile> Run = Second->measured();
  if (!Run)
    return Run.takeError();

  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = readModule(*First, Ctx);
  if (!M)
    return M.takeError();
  Expected<Accuracy> Result = compareWithRun(**M, *Run);
  if (!Result)
    return inFile(RunPath, Result.takeError());

  printWarnings(Result->Warnings);
  (AsJSON ? printJSON : printText)(*Result);
  return Result->FalseExact.empty() && !IsBelow(Result->Overlap)
             ? Status::Fine
             : Status::Fault;
}

} // namespace flowkeep
