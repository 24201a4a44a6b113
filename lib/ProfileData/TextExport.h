/// \file
/// A text profile that needs no module, since each function has a `code` line
/// with its CFG.

#ifndef FLOWKEEP_LIB_PROFILEDATA_TEXTEXPORT_H
#define FLOWKEEP_LIB_PROFILEDATA_TEXTEXPORT_H

#include "ProfileData/Portable.h"
#include "ProfileData/TextProfile.h"

namespace flowkeep {

/// It has no values.
std::string writeTextProfile(const PortableProfile &Profile);

llvm::Expected<PortableProfile> readTextProfile(const TextProfile &Text);

} // namespace flowkeep

#endif
