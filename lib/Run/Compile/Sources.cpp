#include "Run/Compile/Sources.h"
#include "Run/Compile/Job.h"
#include "Run/Console.h"
#include "Run/Input.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Parallel.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace clang::options;
using namespace llvm;

namespace flowkeep {

SourceOptions::SourceOptions(cl::OptionCategory &Category)
    : Database("compile-commands", cl::value_desc("file"),
               cl::desc("A compile_commands.json, or its folder"),
               cl::cat(Category)),
      Modules("module", cl::value_desc("file"),
              cl::desc("IR to take as it is, as profile-gen would"),
              cl::cat(Category)) {}

Arguments SourceOptions::takeArguments(Arguments Args) {
  Arguments Own = Args.take_until([](StringRef Arg) { return Arg == "--"; });
  if (Own.size() != Args.size())
    append_range(Clang, Args.drop_front(Own.size() + 1));
  return Own;
}

namespace {

struct Compile {
  /// For messages.
  std::string Name;
  std::string Folder;
  /// Without the compiler.
  Words Arguments;
  bool IsCXX = false;
};

struct PreparedModule {
  std::string Path;
  std::string RemappingFile;
};
using PreparedModules = std::vector<PreparedModule>;

} // namespace

/// Takes the compiler off the front, with whatever launches it.
static void dropCompiler(Compile &C) {
  while (!C.Arguments.empty()) {
    std::string Name = sys::path::filename(C.Arguments.front()).str();
    C.Arguments.erase(C.Arguments.begin());
    C.IsCXX = StringRef(Name).contains("++");
    if (!is_contained({"ccache", "sccache", "distcc", "icecc", "flowkeep"},
                      Name))
      return;
  }
}

static bool readEntry(const json::Value &Entry, Compile &C, json::Path Where) {
  std::string Line;
  json::ObjectMapper Fields(Entry, Where);
  if (!Fields || !Fields.map("directory", C.Folder) ||
      !Fields.map("file", C.Name) ||
      !Fields.mapOptional("arguments", C.Arguments) ||
      (C.Arguments.empty() && !Fields.map("command", Line)))
    return false;
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Split;
  cl::TokenizeGNUCommandLine(Line, Saver, Split);
  append_range(C.Arguments, Split);
  dropCompiler(C);
  return true;
}

static Expected<std::vector<Compile>> readDatabase(std::string Path) {
  if (sys::fs::is_directory(Path))
    Path += "/compile_commands.json";
  Expected<ProfileFile> File = openInput(Path);
  Expected<json::Value> Text = File ? readJSON(*File) : File.takeError();
  if (!Text)
    return Text.takeError();
  const json::Array *Entries = Text->getAsArray();
  if (!Entries || Entries->empty())
    return createStringError(Path + ": expected a list of compile commands");
  std::vector<Compile> All(Entries->size());
  json::Path::Root Root("entries");
  for (auto [Index, Entry, C] : enumerate(*Entries, All)) {
    if (!readEntry(Entry, C, json::Path(Root).index(Index)))
      return inFile(Path, Root.getError());
    SmallString<128> Folder(C.Folder);
    sys::path::make_absolute(sys::path::parent_path(Path), Folder);
    C.Folder = Folder.str();
  }
  return All;
}

/// Whether the option counts, loads a profile, or writes a file besides the
/// module.
static bool isLeftOut(const opt::Arg &A) {
  if (A.getOption().matches(OPT_UNKNOWN))
    return is_contained(
        {"--generate", "--use", "--trace", "--trace-only", "--trace-skip"},
        StringRef(A.getValue()).split('=').first);
  return any_of(std::array{OPT_M_Group, OPT_fembed_bitcode_EQ,
                           OPT_save_temps_EQ, OPT_fprofile_generate,
                           OPT_fprofile_generate_EQ, OPT_fcs_profile_generate,
                           OPT_fcs_profile_generate_EQ, OPT_fprofile_use_EQ,
                           OPT_fprofile_instr_use, OPT_fprofile_instr_use_EQ,
                           OPT_fprofile_sample_use_EQ, OPT_fprofile_continuous,
                           OPT__serialize_diags, OPT_fsave_optimization_record,
                           OPT_fsave_optimization_record_EQ,
                           OPT_foptimization_record_file_EQ},
                [&](ID Own) { return A.getOption().matches(Own); });
}

static Expected<Words> driverFor(const Compile &C) {
  SmallVector<const char *> Given =
      map_to_vector<0>(C.Arguments, std::mem_fn(&std::string::c_str));
  BumpPtrAllocator Memory;
  if (Error E = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                    .setCurrentDir(C.Folder)
                    .expandResponseFiles(Given))
    return E;
  opt::InputArgList Parsed = parseClangArguments(Given);
  opt::ArgStringList Kept;
  for (const opt::Arg *A : Parsed)
    if (!isLeftOut(*A))
      A->render(Parsed, Kept);
  Words Driver{llvmProgram(C.IsCXX ? "clang++" : "clang")};
  append_range(Driver, Kept);
  return Driver;
}

/// A build that has not run lacks its precompiled header. CMake includes the
/// header's text too.
static void dropUnbuiltHeader(Job &Compiling, StringRef Folder) {
  SmallString<128> Header(Compiling.after("-include-pch"));
  if (Header.empty() || !Compiling.has("-include"))
    return;
  sys::path::make_absolute(Folder, Header);
  if (auto Flag = find(Compiling.Line, "-include-pch");
      !sys::fs::exists(Header))
    Compiling.Line.erase(Flag, Flag + 2);
}

static Expected<PreparedModules> prepare(const Compile &C, StringRef TrainedBy,
                                         Scratch &Files) {
  Expected<Words> Driver = driverFor(C);
  Expected<std::vector<Job>> Jobs =
      Driver ? listJobs(*Driver, Files, C.Folder) : Driver.takeError();
  if (!Jobs)
    return inFile(C.Name, Jobs.takeError());
  PreparedModules Paths;
  for (Job &Each : *Jobs) {
    if (!Each.has("-cc1") || Each.has("-E") || Each.has("-emit-pch"))
      continue;
    dropUnbuiltHeader(Each, C.Folder);
    SmallString<128> Map(Each.joined("-fprofile-remapping-file=").value_or(""));
    if (!Map.empty())
      sys::path::make_absolute(C.Folder, Map);
    std::string Path = Files.newPath(".bc");
    append_values(Each.Line, "-emit-llvm-only", "-fpass-plugin=" + pluginPath(),
                  "-mllvm", "-flowkeep-write-prepared=" + Path);
    if (!TrainedBy.empty())
      append_values(Each.Line, "-mllvm", ("-flowkeep-use=" + TrainedBy).str());
    Command Clang{Each.Line};
    Clang.Folder = C.Folder;
    if (Error E = Files
                      .runTool(Clang, Each.after("-main-file-name") +
                                          ": cannot compile it")
                      .takeError())
      return E;
    if (sys::fs::exists(Path))
      Paths.push_back({Path, std::string(Map)});
  }
  return Paths;
}

Error SourceOptions::forEach(StringRef TrainedBy, Visitor Visit) const {
  std::vector<Compile> All;
  if (Error E = Database.empty() ? Error::success()
                                 : readDatabase(Database).moveInto(All))
    return E;
  if (!Clang.empty()) {
    Compile &Own = All.emplace_back(Compile{"clang", "", Clang});
    if (StringRef First = Clang.front(); !First.starts_with("-") &&
                                         !First.starts_with("@") &&
                                         !sys::path::has_extension(First))
      dropCompiler(Own);
  }
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  SmallString<128> Profile(TrainedBy);
  if (!Profile.empty())
    std::ignore = sys::fs::make_absolute(Profile);

  std::vector<PreparedModules> Prepared(All.size());
  std::vector<std::string> Problems(All.size());
  Progress Compiling("compiling", All.size());
  parallelFor(0, All.size(), [&](size_t Index) {
    Problems[Index] = toString(
        prepare(All[Index], Profile, **Files).moveInto(Prepared[Index]));
    Compiling.step();
  });
  PreparedModules Paths;
  for (const std::string &Path : Modules)
    Paths.push_back({Path, ""});
  for (auto [Problem, Own] : zip(Problems, Prepared)) {
    if (!Problem.empty())
      return createStringError(Problem);
    append_range(Paths, Own);
  }
  if (Paths.empty())
    return createStringError("the commands compile no source file");
  Progress Matching("matching the profile", Paths.size());
  for (const auto &[Path, RemappingFile] : Paths) {
    Matching.step();
    LLVMContext Ctx;
    Expected<std::unique_ptr<Module>> M = readModule(Path, Ctx);
    if (!M)
      return M.takeError();
    if (!is_contained(Modules, Path))
      (*M)->setModuleIdentifier((*M)->getSourceFileName());
    if (Error E = Visit(**M, RemappingFile))
      return E;
  }
  return Error::success();
}

} // namespace flowkeep
