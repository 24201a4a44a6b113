/// \file
/// `flowkeep opt`: LLVM's opt with the plugin loaded. opt empties its output
/// before it starts, so it is given a temporary file that is renamed on
/// success.

#include "Run/Plugins.h"
#include "Run/Process.h"
#include "Verb.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace flowkeep {

/// opt exits with 1 for any error, so the plugin marks a fault with this.
constexpr int FaultStatus = 3;

/// Splits `-o=FILE` in two, and returns the argument that names the output.
static std::string *findOutput(std::vector<std::string> &Args) {
  for (size_t At = 0; At != Args.size(); ++At) {
    auto [Option, Value] = StringRef(Args[At]).split('=');
    if (Option != "-o" && Option != "--o")
      continue;
    if (!Value.empty()) {
      Args.insert(Args.begin() + std::ptrdiff_t(At) + 1, Value.str());
      Args[At] = "-o";
    }
    return At + 1 == Args.size() ? nullptr : &Args[At + 1];
  }
  return nullptr;
}

static Status execute(ArrayRef<std::string> Args) {
  int Code = runAndWait(Args);
  if (Code == FaultStatus)
    return Status::Fault;
  return Code ? Status::BadInput : Status::Fine;
}

constexpr StringRef Help = R"(usage: flowkeep opt OPT-ARGUMENTS

Runs LLVM's opt with these passes added: profile-gen, profile-load,
profile-repair, profile-verify, simplifycfg-pu, block-placement, trace-gen,
print<profile> and print<paths>. `flowkeep opt --help-list` lists all options.

  -flowkeep-profile=FILE  The profile that profile-load reads
  -flowkeep-keep          Keep the profile through every other pass

  flowkeep opt -passes=profile-gen app.bc -o counted.bc
  flowkeep opt -passes=profile-load,simplifycfg-pu,block-placement \
    -flowkeep-profile=app.profdata app.bc -o out.bc
)";

Expected<Status> runOpt(Arguments Args) {
  if (Args.size() == 2 && StringRef(Args[1]) == "--help") {
    outs() << Help;
    return Status::Fine;
  }
  std::vector<std::string> Command{
      llvmProgram("opt"), "-load-pass-plugin=" + pluginPath(),
      "-flowkeep-fault-status=" + std::to_string(FaultStatus)};
  append_range(Command, Args.drop_front());
  for (auto [Index, Word] : enumerate(Command)) {
    auto [Option, Path] = StringRef(Word).split('=');
    if (!Option.starts_with("-") ||
        !is_contained({"load-pass-plugin", "load"}, Option.ltrim('-')))
      continue;
    if (Path.empty() && Index + 1 != Command.size())
      Path = Command[Index + 1];
    if (Error E = checkPlugin(Path))
      return E;
  }
  std::string *Output = findOutput(Command);
  if (!Output)
    return execute(Command);
  Status Result = Status::Fine;
  if (Error E = replaceFile(std::string(*Output), [&](StringRef Temporary) {
        *Output = Temporary;
        Result = execute(Command);
        // With -disable-output there is nothing to rename.
        return Result == Status::Fine && sys::fs::exists(Temporary);
      }))
    return E;
  return Result;
}

} // namespace flowkeep
