/// \file
/// A side file, whose counters and pointers have no checksum.

#include "Format/SideFile.h"
#include "ProfileData/Merge.h"
#include "Support.h"

using namespace flowkeep;
using namespace flowkeep::fuzz;
using namespace llvm;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  if (Size < sizeof(FlowKeepSideHeader))
    return 0;
  std::vector<uint64_t> Words(Size / 8);
  Size = 8 * Words.size();
  char *Bytes = static_cast<char *>(std::memcpy(Words.data(), Data, Size));
  // Inputs are short, and the checksum would hide most changes.
  auto &Header = *reinterpret_cast<FlowKeepSideHeader *>(Bytes);
  Header.PoolSize =
      std::min(Header.PoolSize, Size - Header.DataOffset - Header.DataSize);
  if (Header.LayoutSize <= Size - sizeof Header)
    Header.Checksum = __flowkeep_side_checksum(&Header);
  if (__flowkeep_check_side_file(Bytes, Size))
    return 0;

  __flowkeep_apply_journal(Bytes, Size);
  ProfileSum Sum(/*AllowsOtherBuilds=*/true);
  if (__flowkeep_read_side_file(Bytes, &Sum.raw()))
    return 0;
  if (std::optional<StringRef> Whole = expectedToOptional(Sum.finish()))
    require(__flowkeep_is_sound(Whole->begin(), Whole->size()),
            "a side file adds up to a sound profile");
  return 0;
}
