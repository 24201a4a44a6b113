/// \file
/// The audit's JSON, through `flowkeep report`.

#include "Run/Process.h"
#include "Support.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace flowkeep;
using namespace flowkeep::fuzz;
using namespace llvm;

/// Graphviz would take nearly all the time, so `true` stands in for it.
static std::unique_ptr<Scratch> replaceGraphviz() {
  std::unique_ptr<Scratch> Files = cantFail(Scratch::create());
  std::string Folder = sys::path::parent_path(Files->newPath("")).str();
  require(
      !sys::fs::create_link(*sys::findProgramByName("true"), Folder + "/dot"),
      "a link can be made");
  setenv("PATH", Folder.c_str(), /*replace=*/1);
  return Files;
}

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static std::unique_ptr<Scratch> Programs = replaceGraphviz();
  StringRef Text = toStringRef(ArrayRef(Data, Size));
  // Anything else would go to LLVM's parser of IR.
  if (!Text.starts_with("{"))
    return -1;
  std::string Path = asFile(Text);
  runVerb(runReport,
          {Path.c_str(), Size % 2 ? "--format=dot" : "--format=html"});
  return 0;
}
