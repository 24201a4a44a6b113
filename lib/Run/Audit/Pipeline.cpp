#include "Run/Audit/Pipeline.h"
#include "Evidence/Evidence.h"
#include "Load/Analyses.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"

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
            Learned.try_emplace(Class, L.name());
          return Class;
        });
  }

  StringRef nameOf(StringRef Class) {
    // A name must outlast the findings that refer to it.
    static StringSet<> Names;
    StringRef Name = Callbacks.getPassNameForClassName(Class);
    if (Name.empty())
      Name = Learned.lookup(Class);
    return Name.empty() ? Class : Names.insert(Name).first->getKey();
  }

  Error run(Module &M, StringRef Text);

  PassInstrumentationCallbacks Callbacks;
  std::unique_ptr<TargetMachine> Machine;
  PassBuilder Builder;
  StringMap<StringRef> Learned;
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

  CrashRecoveryContext::Enable();
  if (CrashRecoveryContext().RunSafely([&] { Passes->run(M, All.OfModules); }))
    return Error::success();
  // The IR may be in any state, so nothing that refers to it is destroyed.
  errs() << "flowkeep: error: the pipeline crashed in " << nameOf(Running)
         << '\n';
  std::_Exit(2);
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
  S.Learned[FunctionToLoopPassAdaptor::name()] = "loop passes";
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
