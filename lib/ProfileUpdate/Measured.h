/// \file
/// Lays the counts of a .fkprof over the IR.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_MEASURED_H
#define FLOWKEEP_LIB_PROFILEUPDATE_MEASURED_H

#include "ProfileData/MeasuredProfile.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// Calls \p Found with the measured counts of each function that \p M defines.
/// Returns a warning for each that was measured in another form, and an error
/// if none was measured in this one.
llvm::Expected<std::vector<std::string>>
matchProfile(llvm::Module &M, const MeasuredProfile &Profile,
             llvm::function_ref<void(FunctionProfile &)> Found);

/// The error for a profile that fits no function of \p M. It gives the first of
/// \p Warnings as the cause.
llvm::Error matchesNothing(const llvm::Module &M,
                           llvm::ArrayRef<std::string> Warnings);

} // namespace flowkeep

#endif
