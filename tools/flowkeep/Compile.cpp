/// \file
/// `flowkeep cc` and `flowkeep c++`: clang, with the plugin and the runtime.

#include "Run/Compile/Link.h"
#include "Run/Process.h"
#include "Verb.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <unistd.h>

using namespace llvm;

namespace flowkeep {

constexpr StringRef Help =
    R"(usage: flowkeep cc|c++ [--generate[=KINDS]] [--use=FILE]... [--trace=LEVEL]
                       CLANG-ARGUMENTS

Stands in for clang, in any build.

  --generate[=KINDS]  Count as the program runs. KINDS are edges (the default),
                      paths, values, contexts, trips, or all; and atomic, for
                      threads. With --use, `late` counts the optimised code.
  --use=FILE          Optimise with this profile, and keep it through the
                      pipeline. Several .fkprof files are added up.
  --trace=LEVEL       Record every memory access. LEVEL is ir; values, which is
                      ir with what was read and written; or machine.
  --trace-only=GLOB   Trace only these functions. It can be repeated.
  --trace-skip=GLOB   Do not trace these functions. So can this.
  --print-flags       Run nothing, and print clang's flags one to a line: those
                      for compiling, an empty line, and those for linking.

  make CC="flowkeep cc --generate=all" && ./app
  make clean && make CC="flowkeep cc --use=$PWD/app.fkprof"
)";

static Expected<Words> commandFor(const Request &Asked) {
  std::optional<Words> ForLink;
  if (Error E = linkFlagsFor(Asked).moveInto(ForLink))
    return E;
  Words All{Asked.Driver, "--start-no-unused-arguments"};
  append_range(All, Asked.compileFlags());
  All.emplace_back("--end-no-unused-arguments");
  // The runtime must come last, where `--` would make files of its flags.
  bool OnlyFiles = false;
  for (StringRef Word : Asked.Given) {
    if (Word == "--" && ForLink && !std::exchange(OnlyFiles, true))
      continue;
    bool PassesForFlag = OnlyFiles && Word.size() > 1 && Word[0] == '-';
    All.push_back(((PassesForFlag ? "./" : "") + Word).str());
  }
  if (ForLink)
    append_range(All, *ForLink);
  return All;
}

static Error printFlags(const Request &Asked) {
  Expected<std::string> Hash = hashOfFiles(Asked.hiddenInputs());
  if (!Hash)
    return Hash.takeError();
  std::optional<Words> ForLink;
  if (Error E = linkFlagsFor(Asked).moveInto(ForLink))
    return E;
  if (!ForLink)
    return createStringError(
        "--print-flags: clang does not link with these flags");
  // The seed does nothing in clang, but tells build systems and caches of a
  // change.
  outs() << join(Asked.compileFlags(), "\n") << "\n-frandom-seed=" << *Hash
         << "\n\n";
  for (const std::string &Flag : *ForLink)
    outs() << Flag << '\n';
  return Error::success();
}

/// Whether the output is preprocessed text with line markers.
static bool writesMarkers(const Request &Asked) {
  return Asked.has("-E") &&
         none_of(std::array{"-P", "-M", "-MM", "-dM", "-###"},
                 [&](StringRef Flag) { return Asked.has(Flag); });
}

static Expected<Status> preprocess(const Request &Asked, const Words &Clang) {
  if (int Code = runAndWait(Clang))
    return Status(Code);
  Expected<std::string> Markers = markersFor(Asked);
  if (!Markers)
    return Markers.takeError();
  StringRef Path, Previous;
  for (StringRef Arg : Asked.Expanded)
    if (std::exchange(Previous, Arg) == "-o" || Arg.consume_front("-o"))
      Path = Arg;
  std::error_code Failure;
  raw_fd_ostream OS(Path.empty() ? "-" : Path, Failure, sys::fs::OF_Append);
  if (Failure)
    return createFileError(Path, Failure);
  OS << *Markers;
  return Status::Fine;
}

static Expected<Status> becomeClang(StringRef Driver, Arguments Args) {
  if (Args.size() == 2 && StringRef(Args[1]) == "--help") {
    outs() << Help;
    return Status::Fine;
  }
  Request Asked(llvmProgram(Driver));
  if (Error E = Asked.parse(Args.drop_front()))
    return E;
  if (Asked.PrintsFlags) {
    if (Error E = printFlags(Asked))
      return E;
    return Status::Fine;
  }
  if (!Asked.last({"-fthinlto-index="}).empty()) {
    Expected<std::optional<int>> Code = runThinBackend(Asked);
    if (!Code)
      return Code.takeError();
    if (std::optional<int> Done = *Code)
      return Status(*Done);
  }

  Expected<Words> Clang = commandFor(Asked);
  if (!Clang)
    return Clang.takeError();
  if (writesMarkers(Asked) && !Asked.hiddenInputs().empty())
    return preprocess(Asked, *Clang);
  std::vector<char *> Pointers;
  for (std::string &Word : *Clang)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  execv(Pointers.front(), Pointers.data());
  return createFileError(Clang->front(), errnoAsErrorCode());
}

Expected<Status> runCC(Arguments Args) { return becomeClang("clang", Args); }
Expected<Status> runCXX(Arguments Args) { return becomeClang("clang++", Args); }

} // namespace flowkeep
