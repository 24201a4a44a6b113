/// \file
/// `flowkeep cc` and `flowkeep c++`: clang, with the plugin and the runtime.

#include "Run/Compile/Job.h"
#include "Run/Compile/Link.h"
#include "Run/Compile/ProfileFlags.h"
#include "Run/Plugins.h"
#include "Run/Process.h"
#include "Verb.h"
#include "llvm/ADT/SmallVectorExtras.h"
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
                      paths, values, contexts, trips, or all; and atomic, to
                      lock each counter. With --use, `late` counts the
                      optimised code.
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
  auto Given = map_to_vector<0>(Asked.Given, std::mem_fn(&std::string::c_str));
  Arguments Rest = Given;
  for (unsigned Size = 0;
       !Rest.empty() && !(ForLink && Rest[0] == StringRef("--"));
       Rest = Rest.drop_front(Size)) {
    Size = sizeOfFirstArgument(Rest);
    if (!Asked.loads() || !isReplacedWhenLoading(Rest.take_front(Size)))
      append_range(All, Rest.take_front(Size));
  }
  for (StringRef File : Rest.drop_front(!Rest.empty()))
    All.push_back(
        ((File.size() > 1 && File[0] == '-' ? "./" : "") + File).str());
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

/// The files that get preprocessed text with line markers.
static Expected<Words> findMarkedOutputs(const Words &Clang) {
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  Words Outputs;
  for (const Job &Each : expectedToOptional(listJobs(Clang, **Files))
                             .value_or(std::vector<Job>()))
    if (Each.has("-E") && !Each.has("-P") && !Each.has("-dM"))
      Outputs.push_back(Each.after("-o"));
  Outputs.erase(unique(Outputs), Outputs.end());
  return Outputs;
}

static Expected<Status> preprocess(const Request &Asked, const Words &Clang) {
  if (int Code = runAndWait(Clang))
    return Status(Code);
  Expected<Words> Outputs = findMarkedOutputs(Clang);
  Expected<std::string> Markers =
      Outputs ? markersFor(Asked) : Outputs.takeError();
  if (!Markers)
    return Markers.takeError();
  for (const std::string &Path : *Outputs) {
    std::error_code Failure;
    raw_fd_ostream OS(Path, Failure, sys::fs::OF_Append);
    if (Failure)
      return createFileError(Path, Failure);
    OS << *Markers;
  }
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
  Words Plugins = Asked.Parsed.getAllArgValues(options::OPT_fpass_plugin_EQ);
  Plugins.push_back(pluginPath());
  for (const std::string &Path : Plugins)
    if (Error E = checkPlugin(Path))
      return E;
  if (Asked.PrintsFlags) {
    if (Error E = printFlags(Asked))
      return E;
    return Status::Fine;
  }
  if (Asked.has(options::OPT_fthinlto_index_EQ)) {
    Expected<std::optional<int>> Code = runThinBackend(Asked);
    if (!Code)
      return Code.takeError();
    if (std::optional<int> Done = *Code)
      return Status(*Done);
  }

  Expected<Words> Clang = commandFor(Asked);
  if (!Clang)
    return Clang.takeError();
  if (Asked.has(options::OPT_E) && !Asked.has(options::OPT__HASH_HASH_HASH) &&
      !Asked.hiddenInputs().empty())
    return preprocess(Asked, *Clang);
  if (is_contained({"all", "bitcode"}, Asked.Parsed.getLastArgValue(
                                           options::OPT_fembed_bitcode_EQ))) {
    Expected<std::optional<int>> Code = runEmbedding(Asked, *Clang);
    if (!Code)
      return Code.takeError();
    if (std::optional<int> Done = *Code)
      return Status(*Done);
  }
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
