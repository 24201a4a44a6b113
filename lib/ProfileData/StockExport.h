/// \file
/// Writes a profile as LLVM's own instrumentation would have.

#ifndef FLOWKEEP_LIB_PROFILEDATA_STOCKEXPORT_H
#define FLOWKEEP_LIB_PROFILEDATA_STOCKEXPORT_H

#include "ProfileData/Portable.h"

namespace flowkeep {

/// What LLVM calls \p Function in a profile, unless that is only weak.
std::string stockNameOf(const FunctionName &Function);

/// Returns a .profdata. Every function must have its layout.
llvm::Expected<std::string> writeStockProfile(const PortableProfile &Profile);

} // namespace flowkeep

#endif
