/// \file
/// Shows a function's counts, as text or JSON.

#ifndef FLOWKEEP_LIB_VERIFY_PRINT_H
#define FLOWKEEP_LIB_VERIFY_PRINT_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm::json {
class OStream;
} // namespace llvm::json

namespace flowkeep {

class ProfileBounds;
class SiteNames;

/// \p Name as valid UTF-8, which JSON and HTML need.
std::string asText(llvm::StringRef Name);

/// If \p Ranges is given, each estimated count is followed by its bounds.
void printProfile(llvm::raw_ostream &OS, const FunctionProfile &P,
                  SiteNames &Names, const ProfileBounds *Ranges);
void printProfile(llvm::json::OStream &JSON, const FunctionProfile &P,
                  SiteNames &Names, const ProfileBounds *Ranges);

} // namespace flowkeep

#endif
