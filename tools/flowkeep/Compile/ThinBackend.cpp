/// \file
/// A distributed ThinLTO back end in three steps: clang imports, opt optimises
/// with the plugin, and clang generates the code.

#include "Compile/Request.h"
#include "Process.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace flowkeep {

/// Devirtualisation and control-flow integrity need the index while they run.
static Expected<bool> needsIndex(StringRef Path) {
  LLVMContext Ctx;
  Expected<std::unique_ptr<Module>> M = readModule(Path, Ctx);
  if (!M)
    return M.takeError();
  return any_of(**M, [](const Function &F) {
    return F.isIntrinsic() && F.getName().contains(".type.") && !F.use_empty();
  });
}

static StringRef pipelineFor(StringRef Level) {
  return StringSwitch<StringRef>(Level)
      .Cases({"", "-O0"}, "thinlto<O0>")
      .Cases({"-O", "-O1", "-Og"}, "thinlto<O1>")
      .Cases({"-O2", "-Os", "-Oz"}, "thinlto<O2>")
      .Default("thinlto<O3>");
}

Expected<std::optional<int>> runThinBackend(const Request &Asked) {
  Expected<std::unique_ptr<Scratch>> Files = Scratch::create();
  if (!Files)
    return Files.takeError();
  std::string Stem = (*Files)->newPath(".bc"), Imported = Stem + ".3.import.bc",
              Optimised = (*Files)->newPath(".bc");

  Words Import{Asked.Driver}, Generate{Asked.Driver, "-Qunused-arguments"};
  append_range(Generate, Asked.compileFlags());
  StringRef Previous;
  for (StringRef Arg : Asked.Expanded) {
    bool IsOutput = std::exchange(Previous, Arg) == "-o";
    file_magic Kind;
    bool IsInput =
        !IsOutput && !identify_magic(Arg, Kind) && Kind == file_magic::bitcode;
    if (!IsOutput && Arg != "-o" && Arg != "-S")
      Import.push_back(Arg.str());
    if (!Arg.starts_with("-fthinlto-index="))
      Generate.push_back(IsInput ? Optimised : Arg.str());
  }
  append_values(Import, "-w", "-O0", "-c", "-emit-llvm", "-Xclang",
                "-save-temps=obj", "-o", Stem);
  append_values(Generate, "-fno-lto", "-Xclang", "-disable-llvm-passes");
  if (!Asked.has("-o") || runAndWait(Import) != 0 || !sys::fs::exists(Imported))
    return std::nullopt;
  Expected<bool> IsClangs = needsIndex(Imported);
  if (!IsClangs)
    return IsClangs.takeError();
  if (*IsClangs) {
    printWarnings(std::string(
        "this back end needs the index for devirtualisation or CFI, so "
        "clang optimises it, and nothing is kept, counted or traced in IR"));
    return std::nullopt;
  }

  Words Optimise{
      llvmProgram("opt"), "-load-pass-plugin=" + pluginPath(),
      "-flowkeep-keep",   ("-passes=" + pipelineFor(Asked.last({"-O"}))).str(),
      Imported,           "-o",
      Optimised};
  append_range(Optimise, Asked.pluginOptions());
  int Status = runAndWait(Optimise);
  return Status ? Status : runAndWait(Generate);
}

} // namespace flowkeep
