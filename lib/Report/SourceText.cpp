#include "Report/SourceText.h"
#include "ProfileData/ProfileKind.h"
#include "Verify/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

/// A line ends as it does for clang.
static std::vector<std::string> splitLines(StringRef Bytes) {
  std::string Converted;
  std::vector<std::string> Lines;
  for (StringRef Text = asUTF8(Bytes, Converted); !Text.empty();) {
    StringRef Line = Text.take_front(Text.find_first_of("\r\n"));
    Lines.push_back(asText(Line));
    Text = Text.drop_front(Line.size());
    Text.consume_front("\r");
    Text.consume_front("\n");
  }
  return Lines;
}

SourceText SourceText::find(const SourceFile &File,
                            const SourceRecords &Sources,
                            ArrayRef<std::string> Folders) {
  std::vector<std::string> Paths{File.Path};
  std::vector<std::string> Roots = Folders.vec();
  Roots.emplace_back(".");
  for (const std::string &Root : Roots)
    for (StringRef Tail = File.Path; !Tail.empty();
         Tail = Tail.split('/').second)
      Paths.push_back((Root + "/" + Tail).str());
  SourceText Result;
  for (const std::string &Path : Paths) {
    if (!sys::fs::is_regular_file(Path))
      continue;
    auto Bytes = MemoryBuffer::getFile(Path);
    if (!Bytes)
      continue;
    StringRef Text = (*Bytes)->getBuffer();
    if (Sources.matches(File, MD5::hash(arrayRefFromStringRef(Text)).low()))
      return {Found, splitLines(Text)};
    Result.State = Changed;
  }
  return Result;
}

StringRef SourceText::stateName() const {
  return std::array{"found", "missing", "changed"}[State];
}

std::string SourceText::problem(const SourceFile &File) const {
  if (State == Found)
    return "";
  if (State == Missing)
    return asText(File.Path) + " is missing; give its folder with --source-dir";
  return asText(File.Path) +
         (File.Hash ? " has changed since it was compiled"
                    : " could not be read when it was compiled, so it may have "
                      "changed");
}

} // namespace flowkeep
