#include "Verb.h"
#include "Analyses.h"
#include "Plugin/LinkWarning.h"
#include "ProfileData/ProfileFile.h"
#include "Transforms/Load/ProfileLoad.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace flowkeep {

Error parseOptions(Arguments Args, cl::OptionCategory &Category,
                   StringRef Overview) {
  cl::HideUnrelatedOptions(Category);
  std::string Message;
  raw_string_ostream OS(Message);
  if (cl::ParseCommandLineOptions(int(Args.size()), Args.data(), Overview, &OS))
    return Error::success();
  return createStringError(Message.empty() ? "bad usage"
                                           : StringRef(Message).rtrim());
}

static bool isProfile(StringRef Path) {
  return sys::fs::is_regular_file(Path) &&
         !errorToBool(readProfileFile(Path).takeError());
}

Expected<std::unique_ptr<Module>> readModule(StringRef Path, LLVMContext &Ctx) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Path, Problem, Ctx);
  if (!M) {
    if (isProfile(Path))
      return createStringError(Path +
                               ": this is a profile; load it into a "
                               "module with profile-load, and give that");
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

Error loadProfileInto(Module &M, StringRef Path) {
  Analyses All;
  Expected<Warnings> Found = loadProfile(M, All.OfModules, Path, {});
  if (!Found)
    return Found.takeError();
  printWarnings(*Found);
  return Error::success();
}

void printObject(function_ref<void(json::OStream &)> Attributes) {
  json::OStream JSON(outs(), 1);
  JSON.object([&] { Attributes(JSON); });
  outs() << '\n';
}

void printWarnings(ArrayRef<std::string> Warnings) {
  for (const std::string &Warning : Warnings)
    WithColor::warning(errs(), "flowkeep") << Warning << '\n';
}

} // namespace flowkeep
