#include "Run/Compile/Link.h"
#include "Format/Counters.h"
#include "Run/Compile/Job.h"
#include "Run/Compile/Runtimes.h"
#include "Run/Console.h"
#include "Run/Process.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace clang::options;
using namespace llvm;

namespace flowkeep {

static bool asksForLTO(const Request &Asked) {
  return Asked.isOn({OPT_flto_EQ}, OPT_fno_lto);
}

/// \p Args are flags that the wrapper adds to the user's.
static Expected<std::optional<Job>> findLink(const Request &Asked, Words Args) {
  // The driver gives a library folder to the linker, and to no other job.
  constexpr StringRef Mark = "-L/flowkeep-marks-the-link";
  Args.insert(Args.begin(), Mark.str());
  if (!Asked.PrintsFlags) {
    append_range(Args, Asked.Given);
    return findJob(Asked, Args, Mark);
  }
  // This stands for the inputs.
  Args.emplace_back("-lc");
  Words All = Args;
  append_range(All, Asked.Given);
  Expected<std::optional<Job>> Link = findJob(Asked, All, Mark);
  if (!Link || *Link)
    return Link;
  // A build system may give only some of its flags, which need not make sense.
  for (const opt::Arg *A :
       Asked.Parsed.filtered(OPT_fuse_ld_EQ, OPT_ld_path_EQ, OPT_target))
    Args.push_back(A->getAsString(Asked.Parsed));
  return findJob(Asked, Args, Mark);
}

/// The first flag gives lld the passes, and the others give it their options.
static Words flagsToLoadPlugin() {
  return {"--load-pass-plugin=" + pluginPath(), "-mllvm",
          "-load=" + pluginPath()};
}

/// Only an lld that shares FlowKeep's libLLVM can load the plugin. A name says
/// little about a linker, so one that is not plainly that lld is tried out.
static Expected<bool> loadsPlugin(StringRef Linker) {
  // The same file is also the linker for other formats, under other names.
  if (sys::path::filename(Linker).starts_with("ld.lld") &&
      sys::fs::equivalent(Linker, llvmProgram("ld.lld")))
    return true;
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  std::string Banner = "LLD " + std::to_string(LLVM_VERSION_MAJOR) + ".";
  auto AnswersAsLLD = [&](const Command &C) {
    std::optional<Outcome> Answer = expectedToOptional((*Files)->run(C));
    return Answer && Answer->Status == 0 &&
           StringRef(Answer->Output).contains(Banner);
  };
  Command Ask{{Linker.str(), "--version"}};
  if (!AnswersAsLLD(Ask))
    return false;
  append_range(Ask.Words, flagsToLoadPlugin());
  append_values(Ask.Words, "-mllvm", "-flowkeep-keep");
  return AnswersAsLLD(Ask);
}

/// GNU ld keeps every call target, and so all dead code, if it finds the bounds
/// of their section by itself. They must be given before the runtime asks.
static Error addTargetBounds(StringRef Linker, Words &Flags) {
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  std::optional<Outcome> Answer =
      expectedToOptional((*Files)->run({{Linker.str(), "--version"}}));
  if (Answer && StringRef(Answer->Output).starts_with("GNU ld"))
    for (const char *Flag : {"--defsym=__start_{0}=ADDR({0})",
                             "--defsym=__stop_{0}=ADDR({0})+SIZEOF({0})"})
      Flags.insert(Flags.begin(), formatv(Flag, FLOWKEEP_TARGET_SECTION));
  return Error::success();
}

/// The files that link-time optimisation reads besides the objects.
static Words inputsOfLTO(const Request &Asked, const Job &Link) {
  Words Files = Asked.hiddenInputs();
  if (!is_contained(Files, pluginPath()))
    Files.push_back(pluginPath());
  for (StringRef Word : Link.Line)
    for (StringRef Option : {"cs-profile-path=", "cs-profile-file=",
                             "-flowkeep-profile=", "-flowkeep-use="})
      if (StringRef Path = Word.split(Option).second;
          sys::fs::is_regular_file(Path))
        Files.push_back(Path.str());
  return Files;
}

/// With a distributor, lld leaves each ThinLTO back end to a compiler. Clang
/// would ignore the plugin there, so the wrapper takes its place.
static void addRemoteCompiler(const Request &Asked, const Job &Link,
                              Words &Flags) {
  std::optional<StringRef> Compiler = Link.joined("--thinlto-remote-compiler=");
  if (!Compiler || !sys::fs::equivalent(*Compiler, Asked.Driver))
    return;
  append_values(Flags, "--thinlto-remote-compiler=" + ownPath(),
                "--thinlto-remote-compiler-prepend-arg=cc");
  for (StringRef Option : Asked.OwnOptions)
    Flags.push_back(("--thinlto-remote-compiler-arg=" + Option).str());
}

static Error addPlugin(const Request &Asked, const Job &Link, Words &Flags) {
  // The key of a ThinLTO cache holds the -mllvm options, but not the files that
  // they name. A script may add a cache, so the hash is always given.
  Expected<std::string> Hash = hashOfFiles(inputsOfLTO(Asked, Link));
  if (!Hash)
    return Hash.takeError();
  append_range(Flags, flagsToLoadPlugin());
  append_values(Flags, "-mllvm", "-flowkeep-input-hash=" + *Hash);
  for (const std::string &Option : Asked.pluginOptions())
    append_values(Flags, "-mllvm", Option);
  addRemoteCompiler(Asked, Link, Flags);
  return Error::success();
}

Expected<std::optional<Words>> linkFlagsFor(const Request &Asked) {
  if (!Asked.PrintsFlags &&
      (Asked.has(OPT_c) || Asked.has(OPT_S) || Asked.has(OPT_E)))
    return std::nullopt;
  Words Flags;
  if (asksForLTO(Asked) && !Asked.has(OPT_fuse_ld_EQ) &&
      !Asked.has(OPT_ld_path_EQ))
    Flags.emplace_back("-fuse-ld=lld");
  Expected<std::optional<Job>> Found = findLink(Asked, Flags);
  if (!Found)
    return Found.takeError();
  const std::optional<Job> &Link = *Found;
  if (!Link)
    return std::nullopt;

  // A partial link generates code too, but the last link adds the runtimes.
  bool IsPartial =
      Link->has("-r") || Link->has("--relocatable") || Link->has("-Ur");
  Words ForLinker;
  if (Error E = IsPartial
                    ? Error::success()
                    : runtimeFlagsFor(Asked, Link->Target).moveInto(ForLinker))
    return E;
  // For offloading, the driver runs the linker through another program.
  StringRef Linker = Link->joined("--linker-path=").value_or(Link->Line[0]);
  Expected<bool> Loads = loadsPlugin(Linker);
  if (!Loads)
    return Loads.takeError();
  if (!*Loads && !IsPartial && Asked.recordsValues() &&
      Link->has("--gc-sections"))
    if (Error E = addTargetBounds(Linker, ForLinker))
      return E;
  // lld optimises bitcode even without -flto.
  if (*Loads) {
    if (Error E = addPlugin(Asked, *Link, ForLinker))
      return E;
  } else if (asksForLTO(Asked) && Asked.hasWorkAfterOptimising()) {
    printWarnings(("with " + sys::path::filename(Linker) +
                   ", nothing is kept, counted, traced or placed at link time; "
                   "use -fuse-ld=lld")
                      .str());
  }
  for (const std::string &Flag : ForLinker)
    append_values(Flags, "-Xlinker", Flag);
  return Flags;
}

} // namespace flowkeep
