#include "ProfileData/ProfileFile.h"
#include "ProfileFormat.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/ProfileData/SampleProfReader.h"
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

static bool isMeasured(const MemoryBuffer &File) {
  return StringRef(FLOWKEEP_PROFILE_MAGIC)
      .starts_with(File.getBuffer().take_front(FlowKeepMagicSize));
}

static bool isSampled(StringRef Bytes) {
  // The tests read up to a terminator, and only the start matters.
  constexpr size_t Enough = 1 << 16;
  auto Start = MemoryBuffer::getMemBufferCopy(Bytes.take_front(Enough));
  return sampleprof::SampleProfileReaderExtBinary::hasFormat(*Start) ||
         sampleprof::SampleProfileReaderRawBinary::hasFormat(*Start) ||
         (sampleprof::SampleProfileReaderText::hasFormat(*Start) &&
          !Bytes.starts_with("function ") && !Bytes.starts_with(";"));
}

static Expected<ProfileFile> parse(std::unique_ptr<MemoryBuffer> File) {
  StringRef Bytes = File->getBuffer();
  if (isMeasured(*File)) {
    Expected<RecordFile> Records = RecordFile::open(std::move(File));
    if (!Records)
      return Records.takeError();
    return widen(MeasuredProfile::read(std::move(*Records)));
  }
  if (IndexedInstrProfReader::hasFormat(*File))
    return widen(IndexedProfile::check(*File));
  if (RawInstrProfReader64::hasFormat(*File) ||
      RawInstrProfReader32::hasFormat(*File) ||
      Bytes.starts_with("# IR level") || Bytes.starts_with(":ir"))
    return createStringError(
        "this LLVM profile is not indexed; run 'llvm-profdata merge' on it");
  if (isSampled(Bytes))
    return SampledProfile{File->getBufferIdentifier().str()};
  return parseText(Bytes);
}

/// LLVM would read one that never ends until memory does.
static Expected<std::unique_ptr<MemoryBuffer>> readPipe(StringRef Path) {
  constexpr size_t MaxSize = size_t(64) << 20;
  Expected<sys::fs::file_t> Pipe = sys::fs::openNativeFileForRead(Path);
  if (!Pipe)
    return Pipe.takeError();
  scope_exit Close([&] { std::ignore = sys::fs::closeFile(*Pipe); });
  std::string Bytes;
  char Part[sys::fs::DefaultReadChunkSize];
  while (Bytes.size() <= MaxSize) {
    Expected<size_t> Size = sys::fs::readNativeFile(*Pipe, Part);
    if (!Size)
      return Size.takeError();
    if (!*Size)
      return MemoryBuffer::getMemBufferCopy(Bytes, Path);
    Bytes.append(Part, *Size);
  }
  return createStringError("a pipe may bring at most 64 MiB; use a file");
}

static Expected<std::unique_ptr<MemoryBuffer>> read(StringRef Path) {
  switch (sys::fs::get_file_type(Path)) {
  case sys::fs::file_type::character_file:
    return createStringError("it is a device");
  case sys::fs::file_type::fifo_file:
    return readPipe(Path);
  default:
    // Without a terminator it can always be mapped, and so is read lazily.
    return errorOrToExpected(MemoryBuffer::getFile(
        Path, /*IsText=*/false, /*RequiresNullTerminator=*/false));
  }
}

static Expected<std::unique_ptr<MemoryBuffer>> open(StringRef Path) {
  Expected<std::unique_ptr<MemoryBuffer>> File = read(Path);
  if (!File)
    return createStringError("cannot read the profile: " +
                             toString(File.takeError()));
  if ((*File)->getBuffer().empty())
    return createStringError("empty profile: the file has no contents");
  return std::move(*File);
}

Expected<ProfileFile> readProfileFile(StringRef Path) {
  Expected<std::unique_ptr<MemoryBuffer>> File = open(Path);
  return inFile(Path, File ? parse(std::move(*File)) : File.takeError());
}

Expected<RecordFile> readRecordFile(StringRef Path) {
  Expected<std::unique_ptr<MemoryBuffer>> File = open(Path);
  if (!File)
    return inFile(Path, File.takeError());
  if (!isMeasured(**File))
    return createStringError(Path + ": not a .fkprof, or a corrupt one");
  return inFile(Path, RecordFile::open(std::move(*File)));
}

Expected<PathRecords> readPathRecords(StringRef Path) {
  Expected<RecordFile> File = readRecordFile(Path);
  if (!File)
    return File.takeError();
  return inFile(Path, PathRecords::read(std::move(*File)));
}

Expected<MeasuredProfile> readMeasuredProfile(StringRef Path) {
  Expected<RecordFile> File = readRecordFile(Path);
  if (!File)
    return File.takeError();
  return inFile(Path, MeasuredProfile::read(std::move(*File)));
}

} // namespace flowkeep
