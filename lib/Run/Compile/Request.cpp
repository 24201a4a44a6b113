#include "Run/Compile/Request.h"
#include "Load/ProfileLoad.h"
#include "Plugin/Parameters.h"
#include "ProfileData/ProfileFile.h"
#include "Run/Compile/ProfileFlags.h"
#include "Run/Process.h"
#include "Trace/IR/Traced.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"

using namespace clang::options;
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

Expected<bool> Request::take(StringRef Arg) {
  auto [Name, Value] = Arg.split('=');
  if (Name == "--generate") {
    append_range(Kinds, split(Arg == Name ? "edges" : Value, ','));
  } else if (Name == "--use") {
    if (Value.empty())
      return createStringError("--use needs a file, as in --use=app.fkprof");
    if (Error E = addProfile(Value))
      return E;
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
    return false;
  }
  return true;
}

Error Request::parse(Arguments Args) {
  while (!Args.empty()) {
    StringRef First = Args.front();
    Expected<bool> IsOwn = take(First);
    if (!IsOwn)
      return IsOwn.takeError();
    // The value of one of clang's options may look like one of these.
    unsigned Size = *IsOwn ? 1 : sizeOfFirstArgument(Args);
    if (!*IsOwn)
      append_range(Given, Args.take_front(Size));
    else if (First != "--print-flags")
      OwnOptions.push_back(First);
    Args = Args.drop_front(Size);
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
  Parsed = parseClangArguments(All);
  return checkProfileFlags(*this, counts(), loads());
}

bool Request::isOn(std::initializer_list<ID> Options, ID Negation) const {
  bool IsOn = false;
  for (const opt::Arg *A : Parsed)
    if (A->getOption().matches(Negation))
      IsOn = false;
    else
      IsOn |=
          any_of(Options, [&](ID Own) { return A->getOption().matches(Own); });
  return IsOn;
}

Words Request::hiddenInputs() const {
  Words Files(Profiles.begin(), Profiles.end());
  if (!Files.empty() || !Kinds.empty() || !Trace.empty() ||
      !StockProfile.empty())
    Files.push_back(pluginPath());
  if (!StockProfile.empty())
    Files.push_back(StockProfile.str());
  if (loads())
    append_range(Files, Parsed.getAllArgValues(OPT_fprofile_remapping_file_EQ));
  return Files;
}

Words Request::pluginOptions() const {
  Words Options;
  bool IsAtomic =
      Parsed.getLastArgValue(OPT_fprofile_update_EQ).ends_with("atomic");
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
  Words Flags{"-fpass-plugin=" + pluginPath(), "-idirafter",
              libraryPath("../include")};
  Words Options = pluginOptions();
  // Probes record the source's path, which clang does not remap.
  if (!Options.empty() && StockProfile.empty())
    for (const std::string &Map :
         Parsed.getAllArgValues(OPT_ffile_prefix_map_EQ))
      Options.push_back("-flowkeep-prefix-map=" + Map);
  addProfileFlags(*this, counts(), loads(), Flags, Options);
  // The linker must not turn a traced load into a constant, and GNU as has no
  // way to say so of one instruction.
  if (Trace == "machine" && isOn({OPT_fno_integrated_as}, OPT_fintegrated_as) &&
      Triple(Parsed.getLastArgValue(OPT_target, LLVM_DEFAULT_TARGET_TRIPLE))
          .isX86())
    Flags.emplace_back("-Wa,-mrelax-relocations=no");
  // The assembler would refuse a plain -mllvm.
  for (const std::string &Option : Options)
    append_values(Flags, "-Xclang", "-mllvm", "-Xclang", Option);
  for (StringRef Path : Profiles)
    append_values(Flags, "-Xclang", ("-fdepfile-entry=" + Path).str());
  if (!StockProfile.empty())
    Flags.push_back((StockFlag + StockProfile).str());
  return Flags;
}

bool Request::hasWorkAfterOptimising() const {
  return !Profiles.empty() || !StockProfile.empty() || !Trace.empty() ||
         is_contained(Kinds, "late");
}

} // namespace flowkeep
