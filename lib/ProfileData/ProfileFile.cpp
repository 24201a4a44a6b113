#include "ProfileData/ProfileFile.h"
#include "ProfileFormat.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace flowkeep {

Error inFile(StringRef Path, Error E) {
  if (!E)
    return E;
  StringRef Separator = E.isA<TextError>() ? ":" : ": ";
  return createStringError(Path + Separator + toString(std::move(E)));
}

template <typename T> static Expected<ProfileFile> widen(Expected<T> Profile) {
  if (!Profile)
    return Profile.takeError();
  return ProfileFile(std::move(*Profile));
}

StringRef asUTF8(StringRef Text, std::string &Converted) {
  ArrayRef<char> Bytes(Text.begin(), Text.end());
  if (hasUTF16ByteOrderMark(Bytes) &&
      convertUTF16ToUTF8String(Bytes, Converted))
    Text = Converted;
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

static Expected<ProfileFile> parseText(StringRef Text) {
  constexpr size_t MaxTextSize = size_t(64) << 20;
  std::string Converted;
  if (Text.size() <= MaxTextSize)
    Text = asUTF8(Text, Converted);
  if (Text.take_front(MaxTextSize).contains('\0'))
    return createStringError(
        "not a profile, or a corrupt one: expected a .fkprof, "
        "a .profdata or FlowKeep's text form");
  if (Text.size() > MaxTextSize)
    return createStringError("a text profile may be at most 64 MiB");
  return widen(TextProfile::parse(Text));
}

static Expected<ProfileFile> parse(const MemoryBuffer &File) {
  StringRef Bytes = File.getBuffer();
  if (Bytes.empty())
    return createStringError("empty profile: the file has no contents");
  if (StringRef(FLOWKEEP_PROFILE_MAGIC)
          .starts_with(Bytes.take_front(FlowKeepMagicSize)))
    return widen(MeasuredProfile::parse(Bytes));
  if (IndexedInstrProfReader::hasFormat(File))
    return widen(IndexedProfile::check(File));
  if (RawInstrProfReader64::hasFormat(File) ||
      RawInstrProfReader32::hasFormat(File) ||
      Bytes.starts_with("# IR level") || Bytes.starts_with(":ir"))
    return createStringError(
        "this LLVM profile is not indexed; run 'llvm-profdata merge' on it");
  return parseText(Bytes);
}

Expected<ProfileFile> readProfileFile(StringRef Path) {
  if (sys::fs::get_file_type(Path) == sys::fs::file_type::character_file)
    return inFile(Path,
                  createStringError("cannot read the profile: it is a device"));
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return inFile(Path, createStringError("cannot read the profile: " +
                                          File.getError().message()));
  Expected<ProfileFile> Profile = parse(**File);
  if (!Profile)
    return inFile(Path, Profile.takeError());
  return Profile;
}

Expected<MeasuredProfile> readMeasuredProfile(StringRef Path) {
  Expected<ProfileFile> File = readProfileFile(Path);
  if (!File)
    return File.takeError();
  if (auto *Measured = std::get_if<MeasuredProfile>(&*File))
    return std::move(*Measured);
  return createStringError(Path + ": it must be a .fkprof");
}

} // namespace flowkeep
