/// \file
/// `flowkeep prove`: judges the weights that a pass leaves, for all inputs.

#include "Audit/PassBlame.h"
#include "Plugin/Idle.h"
#include "Report/ProofSummary.h"
#include "Run/Audit/Pipeline.h"
#include "Run/Audit/Reduce.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct Options {
  cl::OptionCategory Category{"Options"};
  cl::cat Own{Category};
  cl::opt<std::string> Input{cl::Positional, Own, cl::Required,
                             cl::desc("MODULE")};
  cl::opt<std::string> Passes{"passes", Own, cl::Required,
                              cl::value_desc("pipeline"),
                              cl::desc("The pass, as for opt")};
  cl::opt<std::string> Profile{"profile", Own, cl::value_desc("file"),
                               cl::desc("Load this profile first")};
  cl::opt<uint64_t> Seed{"seed", Own, cl::init(1),
                         cl::desc("The seed of the made-up profiles")};
  cl::opt<bool> Strict{
      "strict", Own,
      cl::desc("A probability may be off by 1e-6, and not by a point")};
  cl::opt<bool> All{"all", Own,
                    cl::desc("Also list what the pass has left alone")};
  cl::opt<bool> AsJSON{"json", Own, cl::desc("Print JSON")};
  PluginOption Plugins{Category};
  /// The test that llvm-reduce runs.
  cl::opt<std::string> Expect{"expect", cl::Hidden};
  cl::opt<unsigned> Hazards{"hazards", cl::Hidden, cl::init(UINT_MAX)};
};

} // namespace

Expected<Status> runProve(Arguments Args) {
  static Options Given;
  if (Error E = Given.Plugins.check(parseOptions(
          Args, Given.Category,
          "Says whether a pass gives each branch the right weights. LLVM's own "
          "options work too.\n\n"
          "  flowkeep prove --passes=simplifycfg test.ll\n")))
    return E;
  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = readModule(Given.Input, Ctx);
  if (!M)
    return M.takeError();
  if (countHazards(**M) > Given.Hazards)
    return Status::Fault;
  Pipeline Passes{Given.Passes, Given.Plugins.Loaded};
  if (Error E = Passes.expand(**M).takeError())
    return E;
  if (std::optional<std::string> Skipped = describeOptNone(**M))
    printWarnings(*Skipped);
  if (!Given.Profile.empty())
    if (Error E = loadProfileInto(**M, ProfileSource(Given.Profile)))
      return E;

  double Tolerance = Given.Strict ? StrictTolerance : UsualTolerance;
  Expected<std::vector<Answer>> Answers =
      prove(**M, {[&](Module &Copy) { return Passes.apply(Copy); },
                  Passes.isOfFunctions(**M), Tolerance, Given.Seed});
  if (!Answers)
    return Answers.takeError();
  if (!Given.Expect.empty())
    return is_contained(map_range(*Answers, std::mem_fn(&Answer::Cause)),
                        Given.Expect)
               ? Status::Fine
               : Status::Fault;
  ProofSummary Summary{*Answers, Tolerance};
  if (Given.AsJSON) {
    json::Object Result = Summary.toJSON();
    Result["module"] = asText(Given.Input);
    Result["pipeline"] = asText(Given.Passes);
    Result["seed"] = uint64_t(Given.Seed);
    outs() << formatv("{0:1}\n", json::Value(std::move(Result)));
  } else {
    Summary.print(outs(), Given.All);
  }
  return any_of(*Answers,
                [](const Answer &A) { return A.Kind == Answer::Wrong; })
             ? Status::Fault
             : Status::Fine;
}

} // namespace flowkeep
