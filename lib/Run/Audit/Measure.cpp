#include "Run/Audit/Measure.h"
#include "Audit/Extract.h"
#include "Run/Console.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace flowkeep {

static Expected<std::unique_ptr<Module>> parse(StringRef Bitcode,
                                               LLVMContext &Ctx) {
  return parseBitcodeFile(MemoryBufferRef(Bitcode, "the program"), Ctx);
}

Expected<std::string> Measurer::compileBase(StringRef Bitcode) {
  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = parse(Bitcode, Ctx);
  if (!M)
    return M.takeError();
  return Subject.compile(**M, {}, openForPatching);
}

Expected<std::string> Measurer::compilePatches(const Versions &Kept,
                                               const Versions::Build &B) {
  LLVMContext Ctx;
  Module All("patches", Ctx);
  Linker Joiner(All);
  for (unsigned Index : B.Patched) {
    Expected<std::unique_ptr<Module>> Patch =
        parse(Kept.Steps[Index].Patch, Ctx);
    if (!Patch)
      return Patch.takeError();
    if (Joiner.linkInModule(std::move(*Patch)))
      return createStringError("cannot join the versions of two functions");
  }
  return Subject.compile(All, {});
}

/// The decisions in which two runs of one program differ, and all of them.
static std::pair<double, double> compare(const MeasuredProfile &A,
                                         const MeasuredProfile &B) {
  double Different = 0, All = 0;
  for (auto [F, G] : zip(A.functions(), B.functions()))
    for (auto [X, Y] : zip(F.Blocks, G.Blocks))
      for (auto [M, N] : zip(X.Edges, Y.Edges))
        if (X.Edges.size() > 1) {
          Different += std::abs(double(M.value()) - double(N.value()));
          All += double(M.value());
        }
  return {Different, All};
}

static Error doesNotRepeat(const Twine &How) {
  return createStringError(
      "the program does not repeat itself: " + How +
      ". No pass can be blamed; fix its seeds, clocks and threads, or audit "
      "without --run");
}

Error Measurer::runInput(const Module &M, double MaxNoise) {
  showProgress("running the input");
  if (Error E = compileBase(toBitcode(M)).moveInto(InputObject))
    return E;
  if (Error E = Subject.run(InputObject).moveInto(First))
    return E;

  Expected<Program::Run> Second = Subject.run(InputObject);
  if (!Second)
    return Second.takeError();
  auto [Different, All] = compare(First.Counts, Second->Counts);
  std::string How =
      formatv("two runs differ in {0:f0} of {1:f0} decisions", Different, All);
  if (Different > MaxNoise * All)
    return doesNotRepeat(How);
  if (Different)
    Warnings.push_back(How + "; smaller findings are left out");
  Noise = Different;
  OutputRepeats = Second->Result.Output == First.Result.Output;
  return Error::success();
}

/// The program has behaved differently \p When.
Error Measurer::checkBehaviour(const Twine &When) {
  Expected<Program::Run> Again = Subject.run(InputObject);
  if (!Again)
    return Again.takeError();
  if (compare(First.Counts, Again->Counts).first > 4 * Noise)
    return doesNotRepeat("a later run of the input differs from the first");
  // Otherwise it only prints something like the time.
  if (Again->Result.Output == First.Result.Output)
    Warnings.push_back(("the program's output or status is different " + When +
                        "; if its branches are too, that is charged to passes")
                           .str());
  return Error::success();
}

/// The base has a function of the same name as a patch, which never runs.
static const MeasuredFunction *findTruth(const MeasuredProfile &Counts,
                                         StringRef Name,
                                         const FunctionState &State) {
  size_t NumSelects = count_if(State.Choices, std::mem_fn(&Choice::isSelect));
  for (const MeasuredFunction *F : Counts.named(Name))
    if (F->CFG.NumSelects == NumSelects &&
        F->Blocks.front().Executions.value() &&
        llvm::equal(F->CFG.Blocks, State.Blocks,
                    [](const auto &A, const auto &B) {
                      return A.Successors == B.Successors;
                    }))
      return F;
  return nullptr;
}

static Step withTruth(const Versions::Kept &Kept,
                      const MeasuredProfile &Counts) {
  Step S = Kept.What;
  for (SharedState &State : S.States)
    State = std::make_shared<FunctionState>(State->measuredBy(findTruth(
        Counts, Kept.LinkName.empty() ? State->Name : Kept.LinkName, *State)));
  return S;
}

/// Stops at the first failure, and returns that of the earliest item.
static Error inParallel(size_t NumItems, function_ref<Error(size_t)> Work) {
  std::vector<std::string> Failures(NumItems);
  std::atomic<bool> HasFailed = false;
  DefaultThreadPool Pool;
  for (size_t Item = 0; Item != NumItems; ++Item)
    Pool.async([&, Item] {
      if (HasFailed)
        return;
      Failures[Item] = toString(Work(Item));
      if (!Failures[Item].empty())
        HasFailed = true;
    });
  Pool.wait();
  for (const std::string &Failure : Failures)
    if (!Failure.empty())
      return createStringError(Failure);
  return Error::success();
}

Error Measurer::runSteps(const Versions &Kept, PassBlame &Judge) {
  std::vector<std::string> Bases(Kept.Bases.size());
  std::vector<Step> Measured(Kept.Steps.size());
  std::mutex Lock;
  size_t NumDone = 0;
  auto Advance = [&] {
    std::lock_guard Guard(Lock);
    showProgress(formatv("measuring: {0} of {1} builds", ++NumDone,
                         Bases.size() + Kept.Builds.size()));
  };
  if (Error E = inParallel(Bases.size(), [&](size_t Index) -> Error {
        Advance();
        if (none_of(Kept.Builds,
                    [&](const Versions::Build &B) { return B.Base == Index; }))
          return Error::success();
        return compileBase(Kept.Bases[Index]).moveInto(Bases[Index]);
      }))
    return E;

  std::vector<char> IsUnusual(Kept.Builds.size());
  auto StepsOf = [](const Versions::Build &B) {
    return B.Whole ? ArrayRef(*B.Whole) : ArrayRef(B.Patched);
  };
  auto When = [&](const Versions::Build &B) -> std::string {
    const Step &S = Kept.Steps[StepsOf(B).front()].What;
    if (S.Kind == Step::Input)
      return "before any pass";
    return ((StepsOf(B).size() == 1 ? "after " : "at or after ") + S.Pass)
        .str();
  };
  auto Run = [&](size_t Index) -> Error {
    const Versions::Build &B = Kept.Builds[Index];
    std::vector<std::string> Objects{Bases[B.Base]};
    FileRemover Cleanup;
    if (!B.Whole) {
      if (Error E = compilePatches(Kept, B).moveInto(Objects.emplace_back()))
        return E;
      Cleanup.setFile(Objects.back());
    }
    Expected<Program::Run> Done = Subject.run(Objects);
    if (!Done)
      return createStringError(When(B) + ", " + toString(Done.takeError()));
    for (unsigned Step : StepsOf(B))
      Measured[Step] = withTruth(Kept.Steps[Step], Done->Counts);
    IsUnusual[Index] =
        Done->Result.Status != First.Result.Status ||
        (OutputRepeats && Done->Result.Output != First.Result.Output);
    Advance();
    return Error::success();
  };
  if (Error E = inParallel(Kept.Builds.size(), Run))
    return E;

  if (auto Odd = find(IsUnusual, true); Odd != IsUnusual.end())
    if (Error E = checkBehaviour(When(Kept.Builds[Odd - IsUnusual.begin()])))
      return E;
  for (Step &S : Measured)
    Judge.add(std::exchange(S, {}));
  return Error::success();
}

} // namespace flowkeep
