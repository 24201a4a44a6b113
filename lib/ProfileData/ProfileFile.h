/// \file
/// Opens a profile of any kind. A profile may come through a pipe, so each is
/// opened once, and all that need it share its bytes.

#ifndef FLOWKEEP_LIB_PROFILEDATA_PROFILEFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_PROFILEFILE_H

#include "ProfileData/IndexedProfile.h"
#include "ProfileData/MeasuredProfile.h"
#include "ProfileData/PathRecords.h"
#include "ProfileData/ProfileIndex.h"
#include "ProfileData/ProfileKind.h"
#include "ProfileData/SideFiles.h"
#include "ProfileData/TextProfile.h"

namespace flowkeep {

/// The bytes of a file that should be a profile. Copies share them. Every error
/// names the file.
class ProfileFile {
public:
  /// The path `-` is standard input. An error says that \p What cannot be read.
  /// A .fkprof comes with the counts of its side files. Text with `code` lines
  /// becomes a .fkprof.
  static llvm::Expected<ProfileFile> open(llvm::StringRef Path,
                                          llvm::StringRef What = "the profile",
                                          SideFileFinder *Finder = nullptr);
  /// A copy of \p Bytes, which errors call \p Name.
  static ProfileFile inMemory(llvm::StringRef Name, llvm::StringRef Bytes);

  llvm::StringRef path() const { return Path; }
  llvm::StringRef bytes() const { return Bytes->getBuffer(); }
  ProfileKind kind() const { return Kind; }

  /// \name Readers
  /// Each fails, and says what the file is, if that is of another kind.
  /// @{
  llvm::Expected<RecordFile> records() const;
  llvm::Expected<ProfileIndex> index() const;
  llvm::Expected<MeasuredProfile> measured() const;
  llvm::Expected<PathRecords> paths() const;
  llvm::Expected<TextProfile> text() const;
  llvm::Expected<IndexedProfile> indexed() const;
  llvm::Expected<std::vector<IndexedFunction>> indexedFunctions() const;
  /// @}

  /// The error for a file that is not one of the \p Wanted kinds.
  llvm::Error wrongKind(const llvm::Twine &Wanted) const;

private:
  llvm::Error takeCode();

  std::string Path;
  std::shared_ptr<llvm::MemoryBuffer> Bytes;
  ProfileKind Kind = ProfileKind::Unknown;
};

/// A profile that is opened when it is first needed. Copies share the result.
class ProfileSource {
public:
  explicit ProfileSource(std::string Path)
      : Shared(std::make_shared<State>(State{std::move(Path), {}, {}, {}})) {}

  llvm::StringRef path() const { return Shared->Path; }
  llvm::Expected<ProfileFile> open() const;
  llvm::Expected<RecordFile> records() const;
  llvm::Expected<ProfileIndex> index() const;

private:
  struct State {
    std::string Path;
    std::optional<ProfileFile> File;
    std::string Problem;
    std::optional<ProfileIndex> Index;
  };
  std::shared_ptr<State> Shared;
};

/// For a .fkprof that has only one reader.
llvm::Expected<RecordFile> readRecordFile(llvm::StringRef Path);
llvm::Expected<PathRecords> readPathRecords(llvm::StringRef Path);
llvm::Expected<MeasuredProfile> readMeasuredProfile(llvm::StringRef Path);

/// Puts \p Path before \p E, as `PATH:LINE:COLUMN: cause` or `PATH: cause`.
llvm::Error inFile(llvm::StringRef Path, llvm::Error E);
template <typename T>
llvm::Expected<T> inFile(llvm::StringRef Path, llvm::Expected<T> Result) {
  if (!Result)
    return inFile(Path, Result.takeError());
  return Result;
}

} // namespace flowkeep

#endif
