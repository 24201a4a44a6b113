#include "ProfileData/SideFiles.h"
#include "Format/SideFiles.h"
#include "ProfileData/Merge.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <sys/file.h>
#include <thread>

using namespace llvm;

namespace flowkeep {

static std::string resolved(StringRef Path) {
  SmallString<128> Real;
  return sys::fs::real_path(Path, Real) ? Path.str() : std::string(Real);
}

std::optional<StringRef> ownerOfSideFile(StringRef Path) {
  uint64_t Id = 0;
  for (const char *Suffix : {FLOWKEEP_SIDE_SUFFIX, FLOWKEEP_UNFINISHED_SUFFIX})
    if (size_t Length =
            __flowkeep_parse_side_name(Path.str().c_str(), Suffix, &Id))
      return Path.take_front(Length);
  return std::nullopt;
}

bool SideFileFinder::hasSideFiles(StringRef Profile) {
  std::string Path = resolved(Profile);
  auto [Known, IsNew] = Owners.try_emplace(sys::path::parent_path(Path));
  std::error_code Failure;
  if (IsNew)
    for (sys::fs::directory_iterator At(Known->first(), Failure), End;
         !Failure && At != End; At.increment(Failure))
      if (std::optional<StringRef> Owner = ownerOfSideFile(At->path()))
        Known->second.insert(sys::path::filename(*Owner));
  return Known->second.contains(sys::path::filename(Path));
}

namespace {

/// A profile with its lock, and the list of its side files.
class LockedProfile {
public:
  LockedProfile(StringRef Profile, int Kind) : Path(resolved(Profile)) {
    // A writer replaces the file that it locked.
    while (!(Failure = sys::fs::openFileForRead(Path, Descriptor)) &&
           lock(Kind) && !isCurrent())
      std::ignore = sys::fs::closeFile(Descriptor);
    __flowkeep_list_side_files(&Files, Path.c_str());
  }
  LockedProfile(const LockedProfile &) = delete;
  LockedProfile &operator=(const LockedProfile &) = delete;
  ~LockedProfile() {
    __flowkeep_close_side_files(&Files);
    if (!Failure)
      std::ignore = sys::fs::closeFile(Descriptor);
  }

  std::string Path;
  int Descriptor = -1;
  std::error_code Failure;
  FlowKeepSideFiles Files{};

private:
  /// Whoever keeps the lock for longer is not writing, so work goes on.
  bool lock(int Kind) const {
    constexpr unsigned Patience = 10000, Step = 2;
    for (unsigned Waited = 0; Waited < Patience; Waited += Step) {
      if (flock(Descriptor, Kind | LOCK_NB) == 0)
        return true;
      if (errno != EWOULDBLOCK)
        break;
      std::this_thread::sleep_for(std::chrono::milliseconds(Step));
    }
    return false;
  }

  bool isCurrent() const {
    sys::fs::file_status Own, Named;
    return sys::fs::status(Descriptor, Own) || sys::fs::status(Path, Named) ||
           sys::fs::equivalent(Own, Named);
  }
};

} // namespace

static Error sideFileError(StringRef Name, int Failure) {
  std::string Cause = std::generic_category().message(Failure);
  if (Failure == EILSEQ)
    Cause = "it is damaged; remove it to use the other counts";
  else if (Failure == ENOTSUP)
    Cause = "its format is newer than this FlowKeep reads; upgrade FlowKeep";
  return createStringError("cannot add the side file " + Name + ": " + Cause);
}

Expected<std::unique_ptr<MemoryBuffer>> readWithSideFiles(StringRef Profile) {
  LockedProfile Locked(Profile, LOCK_SH);
  if (Locked.Failure)
    return errorCodeToError(Locked.Failure);
  auto Bytes = MemoryBuffer::getOpenFile(Locked.Descriptor, Profile, -1,
                                         /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return errorCodeToError(Bytes.getError());
  ProfileSum Sum(/*AllowsOtherBuilds=*/true);
  if ((*Bytes)->getBufferSize()) {
    Expected<RecordFile> File = RecordFile::open(std::move(*Bytes));
    if (Error E = File ? Sum.add(*File, 1) : File.takeError())
      return E;
  }
  if (int Failure = __flowkeep_read_side_files(&Locked.Files, &Sum.raw()))
    return sideFileError(Locked.Files.Name, Failure);
  Expected<StringRef> Whole = Sum.finish();
  if (!Whole)
    return Whole.takeError();
  return MemoryBuffer::getMemBufferCopy(*Whole, Profile);
}

Error replaceWithSideFiles(StringRef Profile, function_ref<Error()> Write) {
  if (Profile == "-" ||
      (sys::fs::exists(Profile) && !sys::fs::is_regular_file(Profile)))
    return Write();
  LockedProfile Locked(Profile, LOCK_EX);
  int Failure = 0;
  if (__flowkeep_hold_side_files(&Locked.Files, nullptr, &Failure) ||
      Locked.Files.HasOtherClaims || Failure)
    return createStringError(
        Profile + ": cannot replace it while it has side files that are in "
                  "use or cannot be removed; write to another file");
  if (Error E = Write())
    return E;
  // No unfinished profile has this id, so a file that stays counts for nothing.
  __flowkeep_claim_side_files(&Locked.Files, 2);
  __flowkeep_remove_side_files(&Locked.Files);
  return Error::success();
}

} // namespace flowkeep
