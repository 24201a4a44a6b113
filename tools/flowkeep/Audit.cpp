/// \file
/// `flowkeep audit`: names the passes that damage a profile.

#include "Audit/Invent.h"
#include "Load/ProfileLoad.h"
#include "Plugin/Idle.h"
#include "ProfileData/ProfileFile.h"
#include "Report/AuditSummary.h"
#include "Run/Audit/Measure.h"
#include "Run/Audit/Reduce.h"
#include "Run/Audit/Reproducer.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {

namespace {

struct AuditOptions {
  cl::OptionCategory Category{"Options"};
  cl::cat Own{Category};
  ProgramOptions Subject{Category};
  cl::opt<std::string> Passes{"passes", Own, cl::Required,
                              cl::value_desc("pipeline"),
                              cl::desc("The pipeline, as for opt")};
  cl::opt<bool> Run{"run", Own, cl::desc("Run the program along the pipeline")};
  cl::opt<bool> Keep{"keep", Own, cl::desc("Audit with FlowKeep's repairs on")};
  cl::opt<std::string> Profile{"profile", Own, cl::value_desc("file"),
                               cl::desc("Load this profile first")};
  cl::opt<uint64_t> Seed{"seed", Own, cl::init(1),
                         cl::desc("Make up a profile, from this seed")};
  cl::opt<double> Threshold{
      "threshold", Own, cl::init(0.1), cl::value_desc("percent"),
      cl::desc("Fail if a pass misdirects more than this (default 0.1)")};
  cl::opt<bool> Strict{
      "strict", Own,
      cl::desc(
          "Fail on any missing weight, or probability that is off by 1e-6")};
  cl::opt<bool> AsJSON{"json", Own,
                       cl::desc("Print JSON, which `report` reads")};
  TopOption Top{"top", Own, cl::init(10),
                cl::desc("How many findings to show (default 10)")};
  cl::opt<std::string> Reproduce{"reproduce", Own, cl::value_desc("folder"),
                                 cl::desc("Write reproducers there")};
  cl::list<unsigned> Chosen{
      "finding", Own, cl::CommaSeparated, cl::value_desc("ranks"),
      cl::desc("The findings to reproduce (default: each pass's worst)")};
  cl::opt<unsigned> ShrinkSeconds{
      "shrink-time", Own, cl::init(60), cl::value_desc("seconds"),
      cl::desc("The limit for shrinking one reproducer (default 60)")};
  PluginOption Plugins{Category};
  /// The test that llvm-reduce runs.
  cl::opt<std::string> Expect{"expect", cl::Hidden};
  cl::opt<unsigned> Hazards{"hazards", cl::Hidden, cl::init(UINT_MAX)};
};

class Audit {
public:
  Audit(AuditOptions &Options, Pipeline Passes, std::vector<std::string> Flags,
        Scratch &Files)
      : Options(Options), Passes(std::move(Passes)), Flags(std::move(Flags)),
        Files(Files), Subject(Options.Subject, Files), Truth(Subject) {}

  Expected<Status> run() {
    if (Error E = prepare())
      return E;
    if (countHazards(*M) > Options.Hazards)
      return Status::Fault;
    double Tolerance = Options.Strict ? StrictTolerance : UsualTolerance;
    auto Proofs = std::make_shared<PassBlame>(Tolerance);
    auto Kept = std::make_shared<Versions>();
    Pipeline::Listeners Listening{Proofs};
    if (Options.Run)
      Listening.push_back(Kept);
    std::unique_ptr<Module> Input =
        Options.Reproduce.empty() ? nullptr : CloneModule(*M);
    std::vector<Skipped> Branching = listBranching();
    showProgress("running the passes");
    if (Error E = Passes.run(*M, Listening))
      return E;
    if (!Options.Expect.empty())
      return any_of(Proofs->Findings,
                    [&](const Finding &F) {
                      return signatureOf(F) == Options.Expect;
                    })
                 ? Status::Fine
                 : Status::Fault;

    PassBlame Measured(Tolerance, Proofs.get());
    if (Options.Run)
      if (Error E = Truth.runSteps(*Kept, Measured))
        return E;
    Summary Found(Options.Run ? Measured : *Proofs, Truth.noise());
    for (Skipped &Own : Branching)
      if (Own.Reason == OptNone || !Found.Judge.Judged.contains(Own.Function))
        Found.Left.push_back(Own);
    std::vector<std::string> Reproducers;
    if (Input)
      if (Error E = reproduce(*Input, Found).moveInto(Reproducers))
        return E;
    print(Found, Reproducers);
    if (fails(Found))
      return Status::Fault;
    // A module without branches still has its entry counts to be judged.
    if (Branching.empty() ? Found.Judge.ByFunction.empty()
                          : Found.Left.size() == Branching.size())
      return createStringError(M->getModuleIdentifier() +
                               ": nothing was judged");
    return Status::Fine;
  }

private:
  static constexpr StringRef OptNone = "the passes skip what is optnone",
                             NeverRan = "none of its branches ran";

  /// Each function that has a branch, with the reason if that is not judged.
  std::vector<Skipped> listBranching() {
    StringMap<StringRef> Reasons;
    for (const Skipped &Own : NotWalked)
      Reasons[Own.Function] = Own.Reason;
    std::vector<Skipped> All;
    for (Function &F : *M) {
      bool Branches = false;
      forEachChoice(F, [&](Instruction &) { Branches = true; });
      StringRef Reason = F.hasOptNone() ? OptNone : Reasons.lookup(F.getName());
      std::optional<Function::ProfileCount> Entry = F.getEntryCount();
      if (Reason.empty())
        Reason = Options.Run ? NeverRan
                 : !Entry    ? "it has no profile"
                 : Entry->getCount()
                     ? "no branch is known to have run, or its weights are not "
                       "counts that add up; --seed makes counts of them"
                     : NeverRan;
      if (Branches)
        All.push_back({F.getName().str(), Reason.str()});
    }
    return All;
  }

  Error prepare() {
    if (Error E = Subject.read(Ctx).moveInto(M))
      return E;
    if (Error E = Passes.expand(*M).takeError())
      return E;
    if (std::optional<std::string> Skipped = describeOptNone(*M))
      printWarnings(*Skipped);
    if (!Options.Profile.empty())
      if (Error E = loadProfileInto(*M, ProfileSource(Options.Profile)))
        return E;
    bool HasProfile =
        any_of(*M, [](Function &F) { return F.getEntryCount().has_value(); });
    auto Names = [&](StringRef Pass) {
      return any_of(leavesOf(Passes.Text),
                    [&](const Leaf &L) { return L.name() == Pass; });
    };
    bool LoadsProfile = Names("profile-load") || Names("pgo-instr-use");
    // As in clang, where the profile comes later and so overrules
    // `llvm.expect`.
    if (!HasProfile && !LoadsProfile && Names("default"))
      if (Error E = Pipeline{"lower-expect", {}}.run(*M, {}))
        return E;
    if (Options.Run)
      return runInput(HasProfile || LoadsProfile);
    if (Options.Seed.getNumOccurrences() ||
        (!LoadsProfile &&
         (!HasProfile || (Options.Profile.empty() && hasOnlyRatios(*M))))) {
      NotWalked = inventProfile(*M, Options.Seed);
      MadeUp = true;
    }
    return Error::success();
  }

  Error runInput(bool HasProfile) {
    if (Error E = Program::prepare(*M))
      return E;
    double MaxNoise = Options.Strict ? 0 : Options.Threshold / 100 / 2;
    if (Error E = Truth.runInput(*M, MaxNoise))
      return E;
    for (const MeasuredFunction &F : Truth.inputCounts().functions())
      if (F.Blocks.front().Executions.value())
        Passes.AlsoWanted.insert(F.Name);
    return HasProfile
               ? Error::success()
               : loadMeasured(
                     *M, cantFail(ProfileIndex::of(Truth.inputCounts().file())),
                     {})
                     .takeError();
  }

  Expected<std::vector<std::string>> reproduce(Module &Input,
                                               const Summary &Found) {
    std::vector<std::pair<unsigned, const Finding *>> Ranked;
    for (unsigned Rank : Options.Chosen) {
      if (Rank == 0 || Rank > Found.Findings.size())
        return createStringError(
            formatv("--finding={0}: the audit has {1} findings", Rank,
                    Found.Findings.size()));
      Ranked.emplace_back(Rank, Found.Findings[Rank - 1]);
    }
    StringSet<> Seen;
    if (Ranked.empty())
      for (auto [Index, F] : enumerate(
               ArrayRef(Found.Findings)
                   .take_front(std::min<size_t>(Options.Top, Found.NumFaults))))
        if (F->Run && Seen.insert(F->Pass).second)
          Ranked.emplace_back(Index + 1, F);
    return writeReproducers(Input, Passes, Ranked,
                            {Options.Reproduce, Options.ShrinkSeconds, Flags},
                            Files);
  }

  void print(const Summary &Found, ArrayRef<std::string> Reproducers) {
    showProgress("");
    printWarnings(Truth.Warnings);
    if (Options.AsJSON) {
      json::Object Result = Found.toJSON(Options.Top);
      Result["module"] = asText(M->getModuleIdentifier());
      Result["pipeline"] = asText(Passes.Text);
      if (MadeUp)
        Result["seed"] = uint64_t(Options.Seed);
      if (!Reproducers.empty())
        Result["reproducers"] = json::Array(map_range(Reproducers, asText));
      outs() << formatv("{0:1}\n", json::Value(std::move(Result)));
      return;
    }
    if (MadeUp)
      outs() << "The profile is made up, from seed " << Options.Seed << ".\n";
    Found.print(outs(), Options.Top);
    if (!Options.Strict && fails(Found))
      outs() << formatv("\n{0} is past the threshold of {1}%.\n",
                        Found.Passes.front().first, double(Options.Threshold));
    else if (Found.NumFaults && !fails(Found))
      outs() << formatv(
          "\nNo pass is past the threshold of {0}%. With --strict, "
          "any finding fails.\n",
          double(Options.Threshold));
    if (!Reproducers.empty())
      outs() << "\nReproducers:\n  " << join(Reproducers, "\n  ") << '\n';
  }

  bool fails(const Summary &Found) const {
    if (Options.Strict)
      return Found.NumFaults;
    return any_of(make_second_range(Found.Passes), [&](const Damage &D) {
      return Found.percent(D.Misdirected) > Options.Threshold;
    });
  }

  AuditOptions &Options;
  Pipeline Passes;
  std::vector<std::string> Flags;
  Scratch &Files;
  LLVMContext Ctx;
  std::unique_ptr<Module> M;
  Program Subject;
  Measurer Truth;
  bool MadeUp = false;
  std::vector<Skipped> NotWalked;
};

} // namespace

Expected<Status> runAudit(Arguments Args) {
  if (is_contained(Args, StringRef("--lit")))
    return runAuditOfSuite(Args);
  static AuditOptions Options;
  Args = Options.Subject.takeArguments(Args);
  Error Usage = parseOptions(
      Args, Options.Category,
      "Names the passes that damage a profile. LLVM's own options work too.\n\n"
      "  flowkeep audit --passes=simplifycfg test.ll\n"
      "  flowkeep audit --passes='default<O2>' --run app.c -- input.txt\n"
      "  flowkeep audit --lit test/Transforms    (see audit --lit --help)\n");
  if (Error E = Options.Plugins.check(std::move(Usage)))
    return E;
  if (!(Options.Threshold >= 0))
    return createStringError("--threshold cannot be negative");
  if (Options.Seed.getNumOccurrences() &&
      (Options.Run || !Options.Profile.empty()))
    return createStringError("--seed makes up a profile, and so goes with "
                             "neither --run nor --profile");

  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  scope_exit EndProgress([] { showProgress(""); });
  return Audit(Options, {Options.Passes, Options.Plugins.Loaded, Options.Keep},
               foreignOptions(Args, Options.Category, Options.Plugins), **Files)
      .run();
}

} // namespace flowkeep
