/// \file
/// Lays the counts of a .fkprof over the IR.

#ifndef FLOWKEEP_LIB_PROFILE_MEASURED_H
#define FLOWKEEP_LIB_PROFILE_MEASURED_H

#include "ProfileData/MeasuredProfile.h"
#include "ProfileData/ProfileIndex.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

std::vector<llvm::StringRef> definedNames(const llvm::Module &M);

/// Reads what was measured of functions with the names that \p M defines.
llvm::Expected<MeasuredProfile>
readPartFor(const llvm::Module &M, const ProfileIndex &Index, bool Late);

/// Calls \p Found with the measured counts of each function that \p M defines.
/// One that was measured in another form goes to \p Changed, which returns
/// whether it could use that. Returns a warning for each that gets no counts
/// for such a reason, and a NoMatch if none gets any.
llvm::Expected<std::vector<std::string>> matchProfile(
    llvm::Module &M, const MeasuredProfile &Profile,
    llvm::function_ref<void(FunctionProfile &, const MeasuredFunction &)> Found,
    llvm::function_ref<bool(llvm::Function &, const MeasuredFunction &)>
        Changed = nullptr);

struct NoMatch : llvm::ErrorInfo<NoMatch, llvm::StringError> {
  NoMatch(const llvm::Twine &Message, bool HasChanged)
      : ErrorInfo(Message, llvm::inconvertibleErrorCode()),
        HasChanged(HasChanged) {}

  /// The profile does name some of the functions.
  bool HasChanged;
  static char ID;
};

/// The error for a profile that fits no function of \p M. It gives the first of
/// \p Warnings as the cause.
llvm::Error matchesNothing(const llvm::Module &M,
                           llvm::ArrayRef<std::string> Warnings);

} // namespace flowkeep

#endif
