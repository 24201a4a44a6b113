/// \file
/// The text form, and telling it from the other files that profile-load takes.

#include "ProfileData/ProfileFile.h"
#include "Support.h"

using namespace flowkeep;
using namespace flowkeep::fuzz;
using namespace llvm;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Path = asFile(toStringRef(ArrayRef(Data, Size)));
  // LLVM's readers of its own formats take a file's offsets on trust.
  ProfileFile File = cantFail(ProfileFile::open(Path));
  if (errorToBool(File.text().takeError()))
    return 0;
  LLVMContext Ctx;
  optimise(*readSample("sample.ll", Ctx), "profile-load", Path);
  return 0;
}
