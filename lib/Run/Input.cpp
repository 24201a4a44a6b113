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

} // namespace flowkeep
