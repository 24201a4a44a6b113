#include "Run/Input.h"
#include "Load/Analyses.h"
#include "Load/ProfileLoad.h"
#include "Plugin/LinkWarning.h"
#include "Run/Console.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include <set>

using namespace llvm;

namespace flowkeep {

Expected<ProfileFile> openInput(StringRef Path) {
  return ProfileFile::open(Path, "it");
}

bool isProfile(const ProfileFile &File) {
  return File.kind() != ProfileKind::Unknown ||
         is_contained({".fkprof", ".profdata"},
                      sys::path::extension(File.path()));
}

Expected<std::unique_ptr<Module>> readModule(StringRef Path, LLVMContext &Ctx) {
  Expected<ProfileFile> File = openInput(Path);
  return File ? readModule(*File, Ctx) : File.takeError();
}

Expected<std::unique_ptr<Module>> readModule(const ProfileFile &File,
                                             LLVMContext &Ctx) {
  StringRef Path = File.path();
  // The parser of text needs a terminator, which a copy has.
  StringRef Bytes = File.bytes();
  Bytes.consume_front("\xEF\xBB\xBF");
  auto Copy =
      MemoryBuffer::getMemBufferCopy(Bytes, Path == "-" ? "<stdin>" : Path);
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIR(*Copy, Problem, Ctx);
  if (!M) {
    if (File.kind() != ProfileKind::Unknown)
      return File.wrongKind("a module");
    std::string Place = Problem.getLineNo() > 0
                            ? ":" + std::to_string(Problem.getLineNo())
                            : "";
    return createStringError(
        Path + Place + ": cannot read it as LLVM IR: " + Problem.getMessage());
  }
  std::string Broken;
  if (raw_string_ostream OS(Broken); verifyModule(*M, &OS))
    return createStringError(Path +
                             ": not valid IR: " + StringRef(Broken).rtrim());
  removeLinkWarning(*M);
  return M;
}

Expected<std::vector<std::string>> findModules(ArrayRef<std::string> Paths) {
  std::vector<std::string> Files;
  for (const std::string &Path : Paths) {
    if (!sys::fs::is_directory(Path)) {
      Files.push_back(Path);
      continue;
    }
    std::set<std::string> Found;
    std::error_code Failure;
    for (sys::fs::recursive_directory_iterator
             At(Path, Failure, /*follow_symlinks=*/false),
         End;
         !Failure && At != End; At.increment(Failure))
      if (StringRef(At->path()).ends_with_insensitive(".ll"))
        Found.insert(At->path());
    if (Failure)
      return createFileError(Path, Failure);
    if (Found.empty())
      return createStringError(Path + ": there is no .ll file in this folder");
    append_range(Files, Found);
  }
  return Files;
}

Error loadProfileInto(Module &M, const ProfileSource &Source) {
  Analyses All;
  Expected<ProfileFile> File = Source.open();
  Expected<Warnings> Found =
      File ? loadProfile(M, All.OfModules, *File, {}) : File.takeError();
  if (!Found)
    return Found.takeError();
  printWarnings(*Found);
  return Error::success();
}

/// LLVM's parser recurses, and builds the whole value in memory.
static Error checkLimits(StringRef Text) {
  constexpr size_t MaxSize = size_t(256) << 20;
  constexpr int MaxDepth = 64;
  if (Text.size() > MaxSize)
    return createStringError("JSON may be at most 256 MiB");
  int Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size() && Depth <= MaxDepth; ++At) {
    char C = Text[At];
    InString ^= C == '"';
    if (InString)
      At += C == '\\';
    else
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
  }
  return Depth > MaxDepth ? createStringError("JSON may nest at most 64 deep")
                          : Error::success();
}

Expected<json::Value> readJSON(const ProfileFile &File) {
  std::string Converted;
  StringRef Text = asUTF8(File.bytes(), Converted);
  if (Error E = checkLimits(Text))
    return inFile(File.path(), std::move(E));
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return createStringError(File.path() +
                             ": not JSON: " + toString(Parsed.takeError()));
  return Parsed;
}

} // namespace flowkeep
