#include "Run/Compile/Request.h"
#include "Load/ProfileLoad.h"
#include "Plugin/Parameters.h"
#include "ProfileData/ProfileFile.h"
#include "Run/Process.h"
#include "Trace/IR/Traced.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

Error Request::addProfile(StringRef Path) {
  Expected<ProfileFile> File = ProfileFile::open(Path);
  if (!File)
    return File.takeError();
  // The compiler opens it again, by its name.
  if (!sys::fs::is_regular_file(Path))
    return createStringError(Path + ": --use needs a regular file");
  bool IsSampled = File->kind() == ProfileKind::Sampled;
  if (IsSampled || File->kind() == ProfileKind::Indexed) {
    if (!StockProfile.empty())
      return createStringError("--use takes only one of LLVM's profiles; add "
                               "them up with llvm-profdata merge");
    StockProfile = Path;
    StockFlag = IsSampled ? "-fprofile-sample-use=" : "-fprofile-use=";
    return IsSampled ? checkSampleProfile(*File) : File->indexed().takeError();
  }
  if (File->kind() != ProfileKind::Measured)
    return File->wrongKind("a .fkprof or a .profdata");
  Profiles.push_back(Path);
  Expected<ProfileIndex> Index = File->index();
  if (Index && Index->has(FlowKeepEdgeRecord))
    EdgeProfile = Path;
  return Index.takeError();
}

Error Request::take(StringRef Arg) {
  auto [Name, Value] = Arg.split('=');
  if (Name == "--generate") {
    append_range(Kinds, split(Arg == Name ? "edges" : Value, ','));
  } else if (Name == "--use") {
    return Value.empty()
               ? createStringError("--use needs a file, as in --use=app.fkprof")
               : addProfile(Value);
  } else if (Name == "-use" && !Value.empty()) {
    // Clang would take it for -u and a symbol.
    return createStringError("--use takes two dashes");
  } else if (Name == "--trace") {
    if (!is_contained({"ir", "values", "machine"}, Value))
      return createStringError("--trace needs a level: ir, values or machine");
    Trace = Value;
  } else if (Name == "--trace-only" || Name == "--trace-skip") {
    if (Error E = TraceFilter::create(Value.str(), {}).takeError())
      return createStringError(Name + ": " + toString(std::move(E)));
    TraceFilters.push_back(Arg.drop_front());
  } else if (Arg == "--print-flags") {
    PrintsFlags = true;
  } else {
    Given.push_back(Arg.str());
  }
  return Error::success();
}

Error Request::parse(Arguments Args) {
  for (StringRef Arg : Args) {
    size_t NumGiven = Given.size();
    if (Error E = take(Arg))
      return E;
    if (Given.size() == NumGiven && Arg != "--print-flags")
      OwnOptions.push_back(Arg);
  }
  if (Trace.empty() && !TraceFilters.empty())
    return createStringError("--trace-only and --trace-skip need --trace");
  Expected<ProfileGenOptions> Counting = parseProfileGen(join(Kinds, ";"));
  if (!Counting)
    return createStringError("--generate: " + toString(Counting.takeError()));
  if (!Kinds.empty() && !Counting->Late &&
      (!Profiles.empty() || !StockProfile.empty()))
    return createStringError("--use goes only with --generate=late");
  if (!StockProfile.empty() && !EdgeProfile.empty())
    return createStringError(EdgeProfile + ": only a late profile goes with " +
                             StockProfile + ", which is one of LLVM's");

  SmallVector<const char *> All =
      map_to_vector<0>(Given, std::mem_fn(&std::string::c_str));
  // Clang will say what is wrong with a response file.
  consumeError(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(All));
  Expanded.assign(All.begin(), All.end());

  // Autoconf takes any warning for a failure, and no profile fits its tests.
  if (any_of(Expanded, [](StringRef Arg) {
        return sys::path::stem(Arg) == "conftest";
      })) {
    Profiles.clear();
    StockProfile = "";
  }
  return Error::success();
}

StringRef Request::last(std::initializer_list<StringRef> Spellings) const {
  StringRef Found, Previous;
  for (StringRef Arg : Expanded)
    if (std::exchange(Previous, Arg) != "-Xlinker" &&
        any_of(Spellings, [&](StringRef Flag) {
          return Flag.ends_with("=") ? Arg.starts_with(Flag) : Arg == Flag;
        }))
      Found = Arg;
  return Found;
}

Words Request::hiddenInputs() const {
  Words Files(Profiles.begin(), Profiles.end());
  if (!Files.empty() || !Kinds.empty() || !Trace.empty() ||
      !StockProfile.empty())
    Files.push_back(pluginPath());
  if (!StockProfile.empty())
    Files.push_back(StockProfile.str());
  return Files;
}

Words Request::pluginOptions() const {
  Words Options;
  bool IsAtomic =
      has("-fprofile-update=atomic") || has("-fprofile-update=prefer-atomic");
  if (!Kinds.empty())
    Options.push_back("-flowkeep-generate=" + join(Kinds, ",") +
                      (IsAtomic ? ",atomic" : ""));
  for (StringRef Path : Profiles)
    Options.push_back(("-flowkeep-use=" + Path).str());
  if (!Trace.empty())
    Options.push_back(("-flowkeep-trace=" + Trace).str());
  for (StringRef Filter : TraceFilters)
    Options.push_back(("-flowkeep" + Filter).str());
  return Options;
}

Words Request::compileFlags() const {
  Words Flags{"-fpass-plugin=" + pluginPath(), "-Wno-error=backend-plugin",
              "-idirafter", libraryPath("../include")};
  Words Options = pluginOptions();
  // Probes record the source's path, which clang does not remap.
  for (StringRef Arg : Expanded)
    if (!Options.empty() && StockProfile.empty() &&
        Arg.consume_front("-ffile-prefix-map="))
      Options.push_back(("-flowkeep-prefix-map=" + Arg).str());
  // The assembler would refuse a plain -mllvm.
  for (const std::string &Option : Options)
    append_values(Flags, "-Xclang", "-mllvm", "-Xclang", Option);
  for (StringRef Path : Profiles)
    append_values(Flags, "-Xclang", ("-fdepfile-entry=" + Path).str());
  if (!StockProfile.empty())
    Flags.push_back((StockFlag + StockProfile).str());
  return Flags;
}

void Request::addTraceRuntime(Words &Flags) const {
  append_values(Flags, "--wrap=_exit", "--wrap=_Exit",
                "--undefined=__flowkeep_trace_refill_v1");
  if (!has("-static") && !has("--static") && !has("-static-pie"))
    append_values(Flags, "--push-state", "--no-as-needed", "-Bdynamic",
                  libraryPath("libflowkeep_tracer.so"), "--pop-state", "-rpath",
                  sys::path::parent_path(pluginPath()).str());
  else
    Flags.emplace_back("--wrap=__libc_start_main");
  Flags.push_back(libraryPath("libflowkeep_trace.a"));
}

Words Request::runtimeFlags() const {
  Words Flags;
  if (!Trace.empty())
    addTraceRuntime(Flags);
  if (!Kinds.empty())
    Flags.push_back(libraryPath("libflowkeep_rt.a"));
  return Flags;
}

bool Request::hasWorkAfterOptimising() const {
  return !Profiles.empty() || !StockProfile.empty() || !Trace.empty() ||
         is_contained(Kinds, "late");
}

} // namespace flowkeep
