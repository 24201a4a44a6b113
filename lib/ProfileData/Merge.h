/// \file
/// Adds profiles up, in time that is linear in their size, and memory that does
/// not grow with their number.

#ifndef FLOWKEEP_LIB_PROFILEDATA_MERGE_H
#define FLOWKEEP_LIB_PROFILEDATA_MERGE_H

#include "Format/Image.h"
#include "ProfileData/ProfileFile.h"
#include <map>
#include <set>

namespace flowkeep {

class ProfileSum {
public:
  /// With \p AllowsOtherBuilds, a function may be in the sum in several forms.
  explicit ProfileSum(bool AllowsOtherBuilds)
      : AllowsOtherBuilds(AllowsOtherBuilds) {}
  ProfileSum(const ProfileSum &) = delete;
  ProfileSum &operator=(const ProfileSum &) = delete;
  ~ProfileSum();

  llvm::Error add(const RecordFile &File, uint64_t Weight);
  FlowKeepSum &raw() { return Sum; }
  /// Ends the sum, and returns it as a .fkprof that lasts as long as this does.
  llvm::Expected<llvm::StringRef> finish();

private:
  llvm::Error checkBuild(const RecordFile &File);

  bool AllowsOtherBuilds;
  FlowKeepSum Sum{};
  /// The forms of each function, by source file and name.
  std::map<std::pair<std::string, std::string>, std::set<CodeHash>> Forms;
};

/// For the result of a call to the runtime that adds records up.
llvm::Error sumError(int Failure);

/// Makes a .fkprof of records in any order, which follow room for a header.
llvm::Expected<std::string> finishImage(llvm::StringRef Image);

struct SummedProfiles {
  /// Of the files that were used, for messages.
  std::string Names;
  /// Absent if none was used.
  std::optional<ProfileIndex> Index;
};

/// Adds up those of \p Sources that have a record of \p Kind.
llvm::Expected<SummedProfiles>
sumProfiles(llvm::ArrayRef<ProfileSource> Sources, unsigned Kind);

} // namespace flowkeep

#endif
