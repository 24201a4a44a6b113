#include "ProfileData/ProfileFile.h"
#include "ProfileData/TextExport.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace flowkeep {

Error inFile(StringRef Path, Error E) {
  if (!E)
    return E;
  StringRef Separator = E.isA<TextError>() ? ":" : ": ";
  return createStringError(Path + Separator + toString(std::move(E)));
}

/// A side file that was there when \p Before was taken may have gone into a new
/// profile since.
static bool needsSideFiles(StringRef Path, const sys::fs::file_status &Before,
                           SideFileFinder *Finder) {
  SideFileFinder Own;
  sys::fs::file_status After;
  return (Finder ? *Finder : Own).hasSideFiles(Path) ||
         (!sys::fs::status(Path, After) &&
          (!sys::fs::equivalent(Before, After) ||
           Before.getLastModificationTime() !=
               After.getLastModificationTime()));
}

ProfileFile ProfileFile::inMemory(StringRef Name, StringRef Bytes) {
  ProfileFile File;
  File.Path = Name;
  File.Bytes = MemoryBuffer::getMemBufferCopy(Bytes);
  File.Kind = identifyProfile(*File.Bytes);
  return File;
}

Expected<ProfileFile> ProfileFile::open(StringRef Path, StringRef What,
                                        SideFileFinder *Finder) {
  sys::fs::file_status Status;
  std::ignore = sys::fs::status(Path, Status);
  if (std::optional<StringRef> Owner = ownerOfSideFile(Path))
    return createStringError(Path + ": this is a part of " + *Owner +
                             "; give that file instead");
  if (Status.type() == sys::fs::file_type::character_file)
    return createStringError(Path + ": cannot read " + What +
                             ": it is a device");
  // Without a terminator a file can always be mapped, and so is read lazily.
  auto Bytes = MemoryBuffer::getFileOrSTDIN(Path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return createStringError(Path + ": cannot read " + What + ": " +
                             Bytes.getError().message());
  ProfileFile File;
  File.Path = Path;
  File.Bytes = std::move(*Bytes);
  File.Kind = identifyProfile(*File.Bytes);
  if ((File.Kind == ProfileKind::Measured || File.bytes().empty()) &&
      Path != "-" && sys::fs::is_regular_file(Status) &&
      needsSideFiles(Path, Status, Finder)) {
    if (Error E = readWithSideFiles(Path).moveInto(File.Bytes))
      return inFile(Path, std::move(E));
    File.Kind = ProfileKind::Measured;
  }
  if (Error E =
          File.Kind == ProfileKind::Text ? File.takeCode() : Error::success())
    return E;
  return File;
}

Error ProfileFile::takeCode() {
  // This saves parsing other text twice. The second is for UTF-16.
  if (!bytes().contains_insensitive("code") && !bytes().contains('\0'))
    return Error::success();
  Expected<TextProfile> Text = text();
  if (!Text || all_of(Text->Functions, [](const TextProfile::Function &F) {
        return F.Code.Text.empty();
      }))
    return Text.takeError();
  Expected<PortableProfile> Profile = readTextProfile(*Text);
  Expected<std::string> Made = Profile ? Profile->write() : Profile.takeError();
  if (!Made)
    return inFile(Path, Made.takeError());
  Bytes = MemoryBuffer::getMemBufferCopy(*Made, Path);
  Kind = ProfileKind::Measured;
  return Error::success();
}

static StringRef describe(ProfileKind Kind) {
  switch (Kind) {
  case ProfileKind::Measured:
    return "a .fkprof";
  case ProfileKind::Text:
    return "a text profile";
  case ProfileKind::Indexed:
    return "a .profdata";
  default:
    return "a sample profile";
  }
}

Error ProfileFile::wrongKind(const Twine &Wanted) const {
  if (bytes().empty())
    return createStringError(Path +
                             ": empty profile: the file has no contents");
  if (Kind == ProfileKind::Unindexed)
    return createStringError(Path + ": this LLVM profile is not indexed; run "
                                    "'llvm-profdata merge' on it");
  if (Kind == ProfileKind::Unknown)
    return createStringError(Path + ": not " + Wanted + ", or a corrupt one");
  return createStringError(Path + ": not " + Wanted + ", but " +
                           describe(Kind));
}

Expected<RecordFile> ProfileFile::records() const {
  if (Kind != ProfileKind::Measured)
    return wrongKind("a .fkprof");
  return inFile(Path, RecordFile::open(Bytes));
}

Expected<ProfileIndex> ProfileFile::index() const {
  if (Kind != ProfileKind::Measured)
    return wrongKind("a .fkprof");
  return inFile(Path, ProfileIndex::open(Bytes));
}

template <typename T> static Expected<T> readRecords(const ProfileFile &File) {
  Expected<RecordFile> Records = File.records();
  if (!Records)
    return Records.takeError();
  return inFile(File.path(), T::read(std::move(*Records)));
}

Expected<MeasuredProfile> ProfileFile::measured() const {
  return readRecords<MeasuredProfile>(*this);
}

Expected<PathRecords> ProfileFile::paths() const {
  return readRecords<PathRecords>(*this);
}

Expected<TextProfile> ProfileFile::text() const {
  constexpr size_t MaxSize = TextProfile::MaxSize;
  StringRef Text = bytes();
  std::string Converted;
  if (Text.size() <= MaxSize)
    Text = asUTF8(Text, Converted);
  // Text of no known kind is parsed too, since the parser names the fault.
  if (!is_contained({ProfileKind::Text, ProfileKind::Unknown}, Kind) ||
      bytes().empty())
    return wrongKind("a text profile");
  if (Text.take_front(MaxSize).contains('\0'))
    return createStringError(Path +
                             ": not a profile, or a corrupt one: expected a "
                             ".fkprof, a .profdata or FlowKeep's text form");
  if (Text.size() > MaxSize)
    return createStringError(Path + ": a text profile may be at most 64 MiB");
  return inFile(Path, TextProfile::parse(Text));
}

Expected<IndexedProfile> ProfileFile::indexed() const {
  if (Kind != ProfileKind::Indexed)
    return wrongKind("a .profdata");
  return inFile(Path, IndexedProfile::open(Bytes));
}

Expected<std::vector<IndexedFunction>> ProfileFile::indexedFunctions() const {
  Expected<IndexedProfile> Profile = indexed();
  return Profile ? inFile(Path, Profile->functions()) : Profile.takeError();
}

Expected<ProfileFile> ProfileSource::open() const {
  if (!Shared->File && Shared->Problem.empty())
    if (Error E = ProfileFile::open(Shared->Path).moveInto(Shared->File))
      Shared->Problem = toString(std::move(E));
  if (!Shared->File)
    return createStringError(Shared->Problem);
  return *Shared->File;
}

Expected<RecordFile> ProfileSource::records() const {
  Expected<ProfileFile> File = open();
  return File ? File->records() : File.takeError();
}

Expected<ProfileIndex> ProfileSource::index() const {
  std::optional<ProfileIndex> &Known = Shared->Index;
  if (Known)
    return *Known;
  Expected<ProfileFile> File = open();
  Expected<ProfileIndex> Index = File ? File->index() : File.takeError();
  if (Index)
    Known = *Index;
  return Index;
}

Expected<RecordFile> readRecordFile(StringRef Path) {
  return ProfileSource(Path.str()).records();
}

Expected<PathRecords> readPathRecords(StringRef Path) {
  Expected<ProfileFile> File = ProfileFile::open(Path);
  return File ? File->paths() : File.takeError();
}

Expected<MeasuredProfile> readMeasuredProfile(StringRef Path) {
  Expected<ProfileFile> File = ProfileFile::open(Path);
  return File ? File->measured() : File.takeError();
}

} // namespace flowkeep
