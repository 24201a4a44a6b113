/// \file
/// Makes a changed profile miss a compiler cache.

#include "ProfileData/ProfileFile.h"
#include "Run/Compile/Request.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

static Expected<uint64_t> hashOfFile(StringRef Path) {
  Expected<ProfileFile> File = ProfileFile::open(Path, "it");
  if (!File)
    return File.takeError();
  return xxh3_64bits(File->bytes());
}

Expected<std::string> hashOfFiles(const Words &Paths) {
  std::string Text;
  for (const std::string &Path : Paths) {
    Expected<uint64_t> Hash = hashOfFile(Path);
    if (!Hash)
      return Hash.takeError();
    Text += utohexstr(*Hash);
  }
  return Text;
}

Expected<std::string> markersFor(const Request &Asked) {
  // A line number has 31 bits.
  constexpr uint32_t Mask = INT32_MAX >> 1;
  std::string Text;
  raw_string_ostream OS(Text);
  for (const std::string &Path : Asked.hiddenInputs()) {
    Expected<uint64_t> Hash = hashOfFile(Path);
    if (!Hash)
      return Hash.takeError();
    for (uint32_t Half : {Lo_32(*Hash), Hi_32(*Hash)})
      (OS << "# " << 1 + (Half & Mask) << " \"").write_escaped(Path) << "\"\n";
  }
  return Text;
}

} // namespace flowkeep
