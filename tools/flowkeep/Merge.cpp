/// \file
/// `flowkeep merge`: adds profiles up.

#include "ProfileData/Merge.h"
#include "ProfileData/ProfileFile.h"
#include "Run/Process.h"
#include "Verb.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace flowkeep {

Expected<Status> runMerge(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::list<std::string> Inputs(cl::Positional, cl::desc("PROFILE..."),
                                      cl::cat(Category));
  static cl::list<std::string> Weighted(
      "weighted-input", cl::desc("Add a profile this many times"),
      cl::value_desc("weight>,<profile"), cl::cat(Category));
  static cl::opt<std::string> Output("o", cl::Required,
                                     cl::desc("Where to write"),
                                     cl::value_desc("file"), cl::cat(Category));
  static cl::opt<bool> AllowsOtherBuilds(
      "other-builds", cl::desc("Keep both forms of a function that differs"),
      cl::cat(Category));
  if (Error E = parseOptions(Args, Category,
                             "Adds profiles up. Their order makes no "
                             "difference, and @FILE names more.\n\n"
                             "  flowkeep merge runs/*.fkprof "
                             "--weighted-input=10,rare.fkprof -o app.fkprof\n"))
    return E;

  std::vector<std::pair<StringRef, uint64_t>> All;
  for (const std::string &Path : Inputs)
    All.emplace_back(Path, 1);
  for (StringRef Text : Weighted) {
    auto [Number, Path] = Text.split(',');
    uint64_t Weight = 0;
    if (!to_integer(Number.trim(), Weight, 10) || !Weight || Path.empty())
      return createStringError(
          "--weighted-input=" + Text +
          ": expected a whole number above zero, a comma and a file");
    All.emplace_back(Path, Weight);
  }
  if (All.empty())
    return createStringError("there is no profile to merge");

  ProfileSum Sum(AllowsOtherBuilds);
  for (auto [Path, Weight] : All) {
    Expected<RecordFile> File = readRecordFile(Path);
    if (!File)
      return File.takeError();
    if (Error E = Sum.add(*File, Weight))
      return inFile(Path, std::move(E));
  }
  Expected<StringRef> Bytes = Sum.finish();
  if (Error E = Bytes ? writeFile(Output, *Bytes) : Bytes.takeError())
    return E;
  return Status::Fine;
}

} // namespace flowkeep
