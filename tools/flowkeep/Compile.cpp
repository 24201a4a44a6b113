/// \file
/// `flowkeep cc` and `flowkeep c++`: clang, with the plugin and the runtime.

#include "Plugin/Parameters.h"
#include "Process.h"
#include "ProfileData/ProfileFile.h"
#include "Transforms/Trace/Traced.h"
#include "Verb.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <unistd.h>

using namespace llvm;

namespace flowkeep {

constexpr StringRef Help =
    R"(usage: flowkeep cc|c++ [--generate[=KINDS]] [--use=FILE]... [--trace=LEVEL]
                       CLANG-ARGUMENTS

Stands in for clang, in any build.

  --generate[=KINDS]  Count as the program runs. KINDS are edges (the default),
                      paths, values, contexts, trips, or all; and atomic, for
                      threads. With --use, `late` counts the optimised code instead.
  --use=FILE          Optimise with this profile, and keep it through the
                      pipeline. Several .fkprof files are added up.
  --trace=LEVEL       Record every memory access. LEVEL is ir; values, which is
                      ir with what was read and written; or machine.
  --trace-only=GLOB   Trace only these functions. It can be repeated.
  --trace-skip=GLOB   Do not trace these functions. So can this.

  make CC="flowkeep cc --generate=edges,paths,values" && ./app
  make clean && make CC="flowkeep cc --use=$PWD/app.fkprof"
)";

namespace {

class Wrapper {
public:
  explicit Wrapper(StringRef Driver) : Driver(llvmProgram(Driver)) {}

  Error parse(Arguments Args) {
    for (StringRef Arg : Args) {
      if (Arg == "--generate" || Arg.consume_front("--generate=")) {
        append_range(Kinds, split(Arg == "--generate" ? "edges" : Arg, ','));
      } else if (Arg == "--use" || Arg == "--use=") {
        return createStringError("--use needs a file, as in --use=app.fkprof");
      } else if (Arg.consume_front("--use=")) {
        if (Error E = addProfile(Arg))
          return E;
      } else if (Arg == "--trace" || Arg.consume_front("--trace=")) {
        if (!is_contained({"ir", "values", "machine"}, Arg))
          return createStringError(
              "--trace needs a level: ir, values or machine");
        Trace = Arg;
      } else if (Arg.starts_with("--trace-only=") ||
                 Arg.starts_with("--trace-skip=")) {
        if (Error E = TraceFilter::create(Arg.split('=').second.str(), {})
                          .takeError())
          return createStringError(Arg.split('=').first + ": " +
                                   toString(std::move(E)));
        TraceFilters.push_back(Arg.drop_front());
      } else {
        Given.push_back(Arg.str());
      }
    }
    if (Trace.empty() && !TraceFilters.empty())
      return createStringError("--trace-only and --trace-skip need --trace");
    Expected<ProfileGenOptions> Counting = parseProfileGen(join(Kinds, ";"));
    if (!Counting)
      return createStringError("--generate: " + toString(Counting.takeError()));
    if (!Kinds.empty() && !Counting->Late &&
        (!Profiles.empty() || !Indexed.empty()))
      return createStringError("--use goes only with --generate=late");

    SmallVector<const char *> All =
        map_to_vector<0>(Given, std::mem_fn(&std::string::c_str));
    // Clang will say what is wrong with a response file.
    consumeError(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                     .expandResponseFiles(All));
    Expanded.assign(All.begin(), All.end());
    return Error::success();
  }

  Expected<std::vector<std::string>> command() {
    // Autoconf takes any warning for a failure, and no profile fits its tests.
    if (any_of(Expanded, [](StringRef Arg) {
          return sys::path::stem(Arg) == "conftest";
        })) {
      Profiles.clear();
      Indexed = "";
    }
    std::vector<std::string> Words{Driver, "--start-no-unused-arguments"};
    addCompileFlags(Words);
    Words.emplace_back("--end-no-unused-arguments");
    // What follows `--` is taken for files.
    auto Files = find(Given, "--");
    Words.insert(Words.end(), Given.begin(), Files);
    Expected<bool> Links = links();
    if (!Links)
      return Links.takeError();
    if (*Links)
      addLinkFlags(Words);
    Words.insert(Words.end(), Files, Given.end());
    return Words;
  }

private:
  bool has(StringRef Flag) const { return is_contained(Expanded, Flag); }
  StringRef last(std::initializer_list<StringRef> Prefixes) const {
    for (StringRef Arg : reverse(Expanded))
      if (any_of(Prefixes,
                 [&](StringRef Prefix) { return Arg.starts_with(Prefix); }))
        return Arg;
    return "";
  }

  Error addProfile(StringRef Path) {
    if (Path.ends_with(".profdata")) {
      Indexed = Path;
      return Error::success();
    }
    Profiles.push_back(Path);
    return readRecordFile(Path).takeError();
  }

  std::vector<std::string> pluginOptions() const {
    std::vector<std::string> Options;
    bool IsAtomic =
        has("-fprofile-update=atomic") || has("-fprofile-update=prefer-atomic");
    if (!Kinds.empty())
      Options.push_back("-flowkeep-generate=" + join(Kinds, ";") +
                        (IsAtomic ? ";atomic" : ""));
    for (StringRef Path : Profiles)
      Options.push_back(("-flowkeep-use=" + Path).str());
    if (!Trace.empty())
      Options.push_back(("-flowkeep-trace=" + Trace).str());
    for (StringRef Filter : TraceFilters)
      Options.push_back(("-flowkeep" + Filter).str());
    return Options;
  }

  void addCompileFlags(std::vector<std::string> &Words) const {
    append_values(Words, "-fpass-plugin=" + pluginPath(),
                  "-Wno-error=backend-plugin", "-idirafter",
                  libraryPath("../include"));
    // The assembler would refuse a plain -mllvm.
    for (const std::string &Option : pluginOptions())
      append_values(Words, "-Xclang", "-mllvm", "-Xclang", Option);
    if (!Indexed.empty())
      Words.push_back(("-fprofile-use=" + Indexed).str());
  }

  /// Only clang knows for sure whether it will link, so it is asked.
  Expected<bool> links() const {
    if (has("-c") || has("-S") || has("-E") || has("-r"))
      return false;
    Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
    if (!Files)
      return Files.takeError();
    Command Ask{{Driver, "-###"}};
    append_range(Ask.Words, Given);
    Expected<Outcome> Jobs = (*Files)->run(Ask);
    if (!Jobs)
      return Jobs.takeError();
    return any_of(split(Jobs->Errors, '\n'), [](StringRef Job) {
      return Job.starts_with(" \"") && !Job.contains("\" \"-cc1") &&
             !Job.contains("\"-c\"") && !Job.contains("/as\" ") &&
             !Job.contains("objcopy\" ");
    });
  }

  void addTraceRuntime(std::vector<std::string> &Words) const {
    std::vector<std::string> Flags{"--wrap=_exit", "--wrap=_Exit",
                                   "--undefined=__flowkeep_trace_refill"};
    if (!has("-static") && !has("--static") && !has("-static-pie"))
      append_values(Flags, "--push-state", "--no-as-needed", "-Bdynamic",
                    libraryPath("libflowkeep_tracer.so"), "--pop-state",
                    "-rpath", sys::path::parent_path(pluginPath()).str());
    Flags.push_back(libraryPath("libflowkeep_trace.a"));
    for (const std::string &Flag : Flags)
      append_values(Words, "-Xlinker", Flag);
  }

  void addLinkFlags(std::vector<std::string> &Words) const {
    if (!Trace.empty())
      addTraceRuntime(Words);
    if (!Kinds.empty())
      append_values(Words, "-Xlinker", libraryPath("libflowkeep_rt.a"));
    if (!last({"-flto", "-fno-lto"}).starts_with("-flto"))
      return;
    // Only lld can load the plugin.
    StringRef Linker = last({"-fuse-ld=", "--ld-path="});
    if (Linker.empty())
      Words.emplace_back("-fuse-ld=lld");
    else if (!Linker.contains("lld")) {
      if (!pluginOptions().empty() &&
          (Kinds.empty() || !Trace.empty() || is_contained(Kinds, "late")))
        printWarnings(("with " + Linker +
                       ", nothing is kept, counted, traced or placed at link "
                       "time; use lld")
                          .str());
      return;
    }
    append_values(Words, "-Xlinker", "--load-pass-plugin=" + pluginPath());
    std::vector<std::string> Options = pluginOptions();
    Options.insert(Options.begin(), "-load=" + pluginPath());
    for (const std::string &Option : Options)
      append_values(Words, "-Xlinker", "-mllvm", "-Xlinker", Option);
  }

  std::string Driver;
  std::vector<std::string> Given;
  BumpPtrAllocator Memory;
  /// With the contents of response files.
  std::vector<StringRef> Expanded;
  std::vector<StringRef> Kinds;
  std::vector<StringRef> Profiles;
  StringRef Indexed;
  StringRef Trace;
  /// Each from its second dash on.
  std::vector<StringRef> TraceFilters;
};

} // namespace

static Expected<Status> becomeClang(StringRef Driver, Arguments Args) {
  if (Args.size() == 2 && StringRef(Args[1]) == "--help") {
    outs() << Help;
    return Status::Fine;
  }
  Wrapper Clang(Driver);
  if (Error E = Clang.parse(Args.drop_front()))
    return E;
  Expected<std::vector<std::string>> Words = Clang.command();
  if (!Words)
    return Words.takeError();
  std::vector<char *> Pointers;
  for (std::string &Word : *Words)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);
  execv(Pointers.front(), Pointers.data());
  return createFileError(Words->front(), errnoAsErrorCode());
}

Expected<Status> runCC(Arguments Args) { return becomeClang("clang", Args); }
Expected<Status> runCXX(Arguments Args) { return becomeClang("clang++", Args); }

} // namespace flowkeep
