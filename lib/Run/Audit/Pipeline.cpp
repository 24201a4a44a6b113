#include "Run/Audit/Pipeline.h"
#include "Evidence/Evidence.h"
#include "Load/Analyses.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include <unistd.h>

using namespace llvm;

namespace flowkeep {

std::vector<Leaf> leavesOf(StringRef Text) {
  std::vector<Leaf> Leaves;
  // Where each open holder starts, and its first leaf.
  SmallVector<std::pair<size_t, size_t>> Open;
  for (size_t Start = 0; Start < Text.size();) {
    size_t End = std::min(Text.find_first_of(",()", Start), Text.size());
    char Next = End < Text.size() ? Text[End] : ',';
    if (Next == '(')
      Open.emplace_back(Start, Leaves.size());
    else if (End != Start)
      Leaves.push_back({Text.slice(Start, End), ""});
    if (Next == ')' && !Open.empty()) {
      auto [From, First] = Open.pop_back_val();
      for (Leaf &Inner : drop_begin(Leaves, First))
        if (Inner.Holder.empty())
          Inner.Holder = Text.slice(From, End + 1);
    }
    Start = End + 1;
  }
  return Leaves;
}

namespace {

struct Setup {
  Setup(const Pipeline &P, Module &M)
      : Machine(targetOf(M)), Builder(Machine.get(), PipelineTuningOptions(),
                                      std::nullopt, &Callbacks) {
    if (Machine && M.getDataLayoutStr().empty())
      M.setDataLayout(Machine->createDataLayout());
    if (!P.Profile.empty())
      Builder.registerAnalysisRegistrationCallback(
          [&P](FunctionAnalysisManager &FAM) {
            FAM.registerPass(
                [&] { return EvidenceAnalysis({ProfileSource(P.Profile)}); });
          });
    llvmGetPassPluginInfo().RegisterPassBuilderCallbacks(Builder);
    for (const PassPlugin &Plugin : P.Plugins)
      Plugin.registerPassBuilderCallbacks(Builder);
  }

  Expected<ModulePassManager> parse(StringRef Text) {
    ModulePassManager Passes;
    if (Error E = Builder.parsePassPipeline(Passes, Text))
      return createStringError("bad pipeline '" + Text +
                               "': " + toString(std::move(E)));
    return Passes;
  }

  /// Few plugins tell LLVM the names of their passes, but the text has them.
  void learnNames(StringRef Text) {
    for (const Leaf &L : leavesOf(Text))
      if (std::optional<ModulePassManager> Alone =
              expectedToOptional(parse(L.Text));
          Alone && L.name() != "default")
        Alone->printPipeline(nulls(), [&](StringRef Class) {
          if (Callbacks.getPassNameForClassName(Class).empty())
            Learned[Class].insert(L.name());
          return Class;
        });
  }

  StringRef nameOf(StringRef Class) {
    // A name must outlast the findings that refer to it.
    static StringSet<> Names;
    StringRef Name = Callbacks.getPassNameForClassName(Class);
    // A running pass shows only its class, which several names may share.
    std::string All =
        Name.empty() ? join(Learned.lookup(Class), "|") : Name.str();
    return All.empty() ? Class : Names.insert(All).first->getKey();
  }

  Error run(Module &M, StringRef Text);

  PassInstrumentationCallbacks Callbacks;
  std::unique_ptr<TargetMachine> Machine;
  PassBuilder Builder;
  StringMap<std::set<StringRef>> Learned;
};

} // namespace

Expected<std::string> Pipeline::expand(Module &M) const {
  Setup S(*this, M);
  Expected<ModulePassManager> Passes = S.parse(Text);
  if (!Passes)
    return Passes.takeError();
  S.learnNames(Text);
  std::string Expanded;
  raw_string_ostream OS(Expanded);
  Passes->printPipeline(OS, [&](StringRef Class) { return S.nameOf(Class); });
  return Expanded;
}

/// Runs passes that may print, crash or call `exit`. None of that may look like
/// the tool's own output or verdict.
static void runGuarded(function_ref<void()> Run,
                       function_ref<StringRef()> Running) {
  static function_ref<StringRef()> Culprit;
  static auto GiveUp = [](StringRef How) {
    // The IR may be in any state, so nothing that refers to it is destroyed.
    errs() << "flowkeep: error: the pipeline " << How << " in " << Culprit()
           << '\n';
    std::_Exit(2);
  };
  [[maybe_unused]] static int Once = std::atexit([] {
    if (Culprit)
      GiveUp("ended the process");
  });
  outs().flush();
  int Output = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Culprit = Running;
  scope_exit Restore([&] {
    Culprit = nullptr;
    outs().flush();
    std::fflush(stdout);
    dup2(Output, STDOUT_FILENO);
    close(Output);
  });
  CrashRecoveryContext::Enable();
  if (!CrashRecoveryContext().RunSafely(Run))
    GiveUp("crashed");
}

Error Setup::run(Module &M, StringRef Text) {
  OptNoneInstrumentation SkipOptNone(/*DebugLogging=*/false);
  SkipOptNone.registerCallbacks(Callbacks);
  StringRef Running;
  Callbacks.registerBeforeNonSkippedPassCallback(
      [&](StringRef Class, const Any &) { Running = Class; });
  Analyses All(Builder);
  Expected<ModulePassManager> Passes = parse(Text);
  if (!Passes)
    return Passes.takeError();
  learnNames(Text);
  // A function pass only looks for the summary, which clang has always
  // computed.
  All.OfModules.getResult<ProfileSummaryAnalysis>(M);

  runGuarded([&] { Passes->run(M, All.OfModules); },
             [&] { return nameOf(Running); });
  std::string Broken;
  if (raw_string_ostream OS(Broken); verifyModule(M, &OS))
    return createStringError("the pipeline leaves IR that is not valid: " +
                             StringRef(Broken).rtrim());
  return Error::success();
}

Error Pipeline::run(Module &M, Listeners Listening) const {
  Setup S(*this, M);
  auto Watcher = std::make_shared<Recorder>(
      [&](StringRef Class) { return S.nameOf(Class); }, std::move(Listening));
  Watcher->AlsoWanted = AlsoWanted;
  followPipeline(S.Builder, {{}, /*OnlyWatch=*/!Keep, /*DiscardsIR=*/!Keep},
                 {std::move(Watcher)});
  return S.run(M, Text);
}

Error Pipeline::apply(Module &M) const { return Setup(*this, M).run(M, Text); }

bool Pipeline::isOfFunctions(Module &M) const {
  FunctionPassManager Passes;
  return !errorToBool(Setup(*this, M).Builder.parsePassPipeline(Passes, Text));
}

Error Pipeline::record(Module &M, const std::shared_ptr<History> &Steps) const {
  Setup S(*this, M);
  TrackerOptions Options;
  Options.AfterSolving = [&](Function &F, StringRef Pass,
                             const FlowConstraints &Solved) {
    Steps->afterSolving(F, Pass, Solved);
  };
  followPipeline(S.Builder, Options, {Steps});
  // That pass is LLVM's under a tracker of its own, which nothing could record.
  return S.run(M, join(split(Text, "simplifycfg-pu"), "simplifycfg"));
}

void Pipeline::namePasses(Module &M, MutableArrayRef<Explanation> All) const {
  Setup S(*this, M);
  S.learnNames(Text);
  S.Learned[FunctionToLoopPassAdaptor::name()] = {"loop passes"};
  auto Rename = [&](std::string &Pass) {
    if (!Pass.empty())
      Pass = S.nameOf(Pass).str();
  };
  for (Explanation &E : All) {
    Rename(E.Pass);
    for (Explanation::Reason &R : E.Reasons)
      Rename(R.Pass);
  }
}

} // namespace flowkeep
