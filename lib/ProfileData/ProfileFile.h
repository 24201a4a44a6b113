/// \file
/// Opens a profile of any supported kind, going by its contents.

#ifndef FLOWKEEP_LIB_PROFILEDATA_PROFILEFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_PROFILEFILE_H

#include "ProfileData/IndexedProfile.h"
#include "ProfileData/MeasuredProfile.h"
#include "ProfileData/PathRecords.h"
#include "ProfileData/TextProfile.h"
#include <variant>

namespace flowkeep {

/// One of LLVM's sample profiles, which LLVM reads.
struct SampledProfile {
  std::string Path;
};

using ProfileFile =
    std::variant<MeasuredProfile, TextProfile, IndexedProfile, SampledProfile>;

/// Errors name the file.
llvm::Expected<ProfileFile> readProfileFile(llvm::StringRef Path);

/// For where only a .fkprof will do.
llvm::Expected<RecordFile> readRecordFile(llvm::StringRef Path);
llvm::Expected<PathRecords> readPathRecords(llvm::StringRef Path);
llvm::Expected<MeasuredProfile> readMeasuredProfile(llvm::StringRef Path);

/// A text file without its byte order mark. UTF-16 goes into \p Converted.
llvm::StringRef asUTF8(llvm::StringRef Text, std::string &Converted);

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
