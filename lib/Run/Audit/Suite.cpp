#include "Run/Audit/Suite.h"
#include "Run/Console.h"
#include "Run/Input.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace flowkeep {

/// The last error that the command printed.
static StringRef messageOf(const Outcome &Ended) {
  StringRef Text = StringRef(Ended.Errors).rsplit("error: ").second;
  return (Text.empty() ? StringRef(Ended.Errors) : Text).split('\n').first;
}

std::optional<std::string> describeCrash(const Outcome &Ended) {
  if (!Ended.Mishap.empty())
    return "it " + Ended.Mishap;
  if (messageOf(Ended).starts_with("the pipeline "))
    return messageOf(Ended).str();
  return std::nullopt;
}

static Error audit(TestResult &Result, const SuiteOptions &Options,
                   Scratch &Files) {
  const OptRun &Run = Result.Run;
  Command Audit{{ownPath(), "audit", "--json", "--passes=" + Run.Passes},
                {},
                "",
                Options.Seconds};
  append_range(Audit.Words,
               concat<const std::string>(Options.Flags, Run.Flags));
  Audit.Words.push_back(Run.Test);
  if (!Run.Target.empty()) {
    Audit.Words.back() = Files.newPath(".bc");
    Command Retarget{{llvmProgram("opt"), Run.Test, "-o", Audit.Words.back()}};
    append_range(Retarget.Words, Run.Target);
    if (Error E = Files.runTool(Retarget, "cannot set its target").takeError())
      return E;
  }
  Expected<Outcome> Ended = Files.run(Audit);
  if (!Ended)
    return Ended.takeError();
  std::optional<std::string> Failure = describeCrash(*Ended);
  // A suite whose plugin was not loaded must not pass.
  if (!Failure && Ended->Output.empty() &&
      (messageOf(*Ended).starts_with("bad pipeline") ||
       StringRef(Ended->Errors).contains("Unknown command line argument")))
    Failure = messageOf(*Ended);
  if (Failure)
    Result.State = TestResult::Failed;
  if (Failure || Ended->Output.empty())
    return createStringError(Failure.value_or(messageOf(*Ended).str()));
  if (Error E = json::parse(Ended->Output).moveInto(Result.Audit))
    return E;
  if (Ended->Status > 1) {
    const json::Array &Left = *Result.Audit.getAsObject()->getArray("skipped");
    return createStringError(
        Left.empty()
            ? "it has nothing to judge"
            : Left.front().getAsObject()->getString("reason").value_or(""));
  }
  Result.State = TestResult::Judged;
  return Error::success();
}

Expected<std::vector<TestResult>> auditSuite(ArrayRef<std::string> Paths,
                                             const SuiteOptions &Options,
                                             Scratch &Files) {
  Expected<std::vector<std::string>> Tests = findModules(Paths);
  if (!Tests)
    return Tests.takeError();
  std::vector<TestResult> Results;
  for (const std::string &Test : *Tests) {
    auto Text = MemoryBuffer::getFile(Test);
    if (!Text)
      return createFileError(Test, Text.getError());
    for (OptRun &Run : readRunLines(Test, (*Text)->getBuffer()))
      Results.push_back({std::move(Run)});
  }

  std::mutex Lock;
  size_t NumDone = 0;
  DefaultThreadPool Pool(hardware_concurrency(Options.Jobs));
  for (TestResult &Result : Results)
    Pool.async([&] {
      Result.Reason = Result.Run.Problem.empty()
                          ? toString(audit(Result, Options, Files))
                          : Result.Run.Problem;
      std::scoped_lock Guard(Lock);
      showProgress(formatv("audited {0} of {1}", ++NumDone, Results.size()));
    });
  Pool.wait();
  showProgress("");
  return Results;
}

} // namespace flowkeep
