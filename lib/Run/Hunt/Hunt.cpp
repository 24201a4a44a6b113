#include "Run/Hunt/Hunt.h"
#include "Audit/Extract.h"
#include "Audit/Invent.h"
#include "Audit/PassBlame.h"
#include "Profile/Metadata.h"
#include "Run/Audit/Reduce.h"
#include "Run/Audit/Suite.h"
#include "Run/Console.h"
#include "Run/Hunt/Generate.h"
#include "Run/Input.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/IPO/ExtractGV.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace flowkeep {

static std::unique_ptr<Module> withoutSummary(const Module &M) {
  std::unique_ptr<Module> Copy = CloneModule(M);
  SmallVector<Module::ModuleFlagEntry> Flags;
  Copy->getModuleFlagsMetadata(Flags);
  if (!Flags.empty())
    Copy->eraseNamedMetadata(Copy->getModuleFlagsMetadata());
  for (const Module::ModuleFlagEntry &Flag : Flags)
    if (Flag.Key->getString() != "ProfileSummary")
      Copy->addModuleFlag(Flag.Behavior, Flag.Key->getString(), Flag.Val);
  return Copy;
}

namespace {

class Hunter {
public:
  Hunter(const Pipeline &Passes, const HuntOptions &Options, Scratch &Files)
      : Passes(Passes), Options(Options), Files(Files) {}

  Error search() {
    using Clock = std::chrono::steady_clock;
    auto End = Clock::now() + std::chrono::seconds(Options.SearchSeconds);
    std::atomic<unsigned> Next = 0;
    std::string Failure;
    DefaultThreadPool Pool;
    for (unsigned Left = Pool.getMaxConcurrency(); Left; --Left)
      Pool.async([&] {
        for (unsigned Number = Next++;
             Number < Options.Budget &&
             (!Options.SearchSeconds || Clock::now() < End);
             Number = Next++)
          if (Error E = tryModule(Number)) {
            std::scoped_lock Guard(Lock);
            Failure = toString(std::move(E));
            Next = Options.Budget;
          }
      });
    Pool.wait();
    return Failure.empty() ? Error::success() : createStringError(Failure);
  }

  Expected<HuntResult> finish(LLVMContext &Ctx) {
    for (const auto &[Cause, Own] : Groups) {
      showProgress(formatv("shrinking {0} of {1}", Result.Faults.size() + 1,
                           Groups.size()));
      Fault &Found =
          Result.Faults.emplace_back(Fault{Cause, Own.NumSeen, {}, {}});
      Expected<std::unique_ptr<Module>> M = make(Own.Module, Ctx);
      if (!M)
        return M.takeError();
      Found.Example = std::move(*M);
      if (Own.Function) {
        if (Error E = shrink(Found, *Own.Function))
          return E;
      } else if (none_of(*Found.Example,
                         [](Function &F) { return F.hasProfileData(); })) {
        // The pass may only fail where there are weights.
        inventProfile(*Found.Example, /*Seed=*/1);
      }
      // Few passes read the summary, which is longer than most examples.
      if (Found.Verdict)
        adopt(*withoutSummary(*Found.Example), Found);
    }
    stable_sort(Result.Faults, [](const Fault &A, const Fault &B) {
      return A.NumSeen > B.NumSeen;
    });
    return std::move(Result);
  }

private:
  struct Group {
    unsigned NumSeen = 0;
    /// The smallest example. A crash has no function.
    unsigned Size = UINT_MAX, Module = 0;
    std::optional<std::string> Function;
  };

  /// The given modules come first. Then every other one is a mutant.
  Expected<std::unique_ptr<Module>> make(unsigned Number,
                                         LLVMContext &Ctx) const {
    constexpr unsigned FunctionsPerModule = 6;
    std::seed_seq Seeds{Options.Seed, Options.Seed >> 32, uint64_t(Number)};
    std::mt19937_64 Random(Seeds);
    ArrayRef<std::string> Inputs = Options.Inputs;
    if (Number < Inputs.size())
      return readModule(Inputs[Number], Ctx);
    if (!Inputs.empty() && Number % 2) {
      auto M = readModule(Inputs[Random() % Inputs.size()], Ctx);
      if (M) {
        for_each(**M, clearProfile);
        mutate(**M, Random);
      }
      return M;
    }
    auto M = std::make_unique<Module>("", Ctx);
    M->setTargetTriple(Triple(sys::getDefaultTargetTriple()));
    for (unsigned Left = FunctionsPerModule; Left; --Left)
      generateFunction(*M, Random);
    return M;
  }

  std::vector<std::string> proveCommand() const {
    std::vector<std::string> Words{"prove", "--passes=" + Passes.Text};
    if (Options.Tolerance == StrictTolerance)
      Words.emplace_back("--strict");
    append_range(Words, Options.Flags);
    return Words;
  }

  void note(StringRef Cause, unsigned Size, unsigned Module,
            std::optional<std::string> Function) {
    Group &Own = Groups[Cause.str()];
    ++Own.NumSeen;
    if (std::tie(Size, Module) < std::tie(Own.Size, Own.Module))
      Own = {Own.NumSeen, Size, Module, std::move(Function)};
  }

  Error tryModule(unsigned Number) {
    LLVMContext Ctx;
    Expected<std::unique_ptr<Module>> M = make(Number, Ctx);
    Expected<std::string> File =
        M ? Files.newFile(".bc", toBitcode(**M)) : M.takeError();
    if (!File)
      return File.takeError();
    FileRemover Cleanup(*File);
    Command Prove{{ownPath()}, {}, "", Options.ModuleSeconds};
    append_range(Prove.Words, proveCommand());
    append_values(Prove.Words, "--json", *File);
    Expected<Outcome> Ended = Files.run(Prove);
    if (!Ended)
      return Ended.takeError();

    std::scoped_lock Guard(Lock);
    showProgress(formatv("{0} of {1} modules, {2} causes", ++Result.NumModules,
                         Options.Budget, Groups.size()));
    if (std::optional<std::string> Crash = describeCrash(*Ended)) {
      note(*Crash, (*M)->getInstructionCount(), Number, std::nullopt);
      return Error::success();
    }
    if (Ended->Output.empty())
      return createStringError(StringRef(Ended->Errors).rtrim());
    Expected<json::Value> Answers = json::parse(Ended->Output);
    if (!Answers)
      return Answers.takeError();
    for (const json::Value &Each :
         *Answers->getAsObject()->getArray("branches")) {
      const json::Object &A = *Each.getAsObject();
      bool IsChanged = A.getBoolean("changed") == true;
      Result.NumChanged += IsChanged;
      Result.NumDecided += IsChanged && !A.get("reason");
      const Function *F =
          (*M)->getFunction(A.getString("function").value_or(""));
      if (std::optional<StringRef> Cause = A.getString("cause"); Cause && F)
        note(*Cause, F->getInstructionCount(), Number, F->getName().str());
    }
    return Error::success();
  }

  /// Takes \p M as the example, if it shows the fault.
  bool adopt(Module &M, Fault &Found) const {
    auto Answers = expectedToOptional(
        prove(M, {[&](Module &Copy) { return Passes.apply(Copy); },
                  Passes.isOfFunctions(M), Options.Tolerance, /*Seed=*/1}));
    for (const Answer &A : Answers.value_or(std::vector<Answer>()))
      if (A.Cause == Found.Cause) {
        Found.Verdict = A;
        Found.Example = A.Witness;
        return true;
      }
    return false;
  }

  Error shrink(Fault &Found, StringRef Name) {
    std::shared_ptr<Module> Whole = Found.Example;
    if (Error E = Passes.expand(*Whole).takeError())
      return E;
    std::unique_ptr<Module> Alone = CloneModule(*Whole);
    std::vector<GlobalValue *> Kept{Alone->getFunction(Name)};
    ModuleAnalysisManager Unused;
    ExtractGVPass(Kept, /*deleteS=*/false, /*keepConstInit=*/true)
        .run(*Alone, Unused);
    for (Function &F : make_early_inc_range(*Alone))
      if (F.isDeclaration() && F.use_empty())
        F.eraseFromParent();
    Module &Start = adopt(*Alone, Found) ? *Alone : *Whole;
    if ((!Found.Verdict && !adopt(Start, Found)) || !Options.ShrinkSeconds)
      return Error::success();
    std::vector<std::string> Test = proveCommand();
    Test.push_back("--expect=" + Found.Cause);
    Expected<std::unique_ptr<Module>> Small =
        reduce(Start, Test, Options.ShrinkSeconds, Files);
    if (Small)
      adopt(**Small, Found);
    return Small.takeError();
  }

  const Pipeline &Passes;
  const HuntOptions &Options;
  Scratch &Files;
  std::mutex Lock;
  std::map<std::string, Group> Groups;
  HuntResult Result;
};

} // namespace

Expected<HuntResult> hunt(const Pipeline &Passes, const HuntOptions &Options,
                          LLVMContext &Ctx, Scratch &Files) {
  Hunter Search(Passes, Options, Files);
  if (Error E = Search.search())
    return E;
  return Search.finish(Ctx);
}

} // namespace flowkeep
