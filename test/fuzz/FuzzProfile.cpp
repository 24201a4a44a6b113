/// \file
/// The other files that profile-load takes: the text form, and LLVM's own.

#include "ProfileData/ProfileFile.h"
#include "Support.h"

using namespace flowkeep;
using namespace flowkeep::fuzz;
using namespace llvm;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Path = asFile(toStringRef(ArrayRef(Data, Size)));
  if (errorToBool(readProfileFile(Path).takeError()))
    return 0;
  LLVMContext Ctx;
  optimise(*readSample("sample.ll", Ctx), "profile-load", Path);
  return 0;
}
