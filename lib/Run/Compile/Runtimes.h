/// \file
/// The runtimes that a program needs, for the target that it is linked for.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_RUNTIMES_H
#define FLOWKEEP_LIB_RUN_COMPILE_RUNTIMES_H

#include "Run/Compile/Request.h"

namespace flowkeep {

/// Returns the linker's own flags. It fails if there is no runtime for the
/// triple \p Target.
llvm::Expected<Words> runtimeFlagsFor(const Request &Asked,
                                      llvm::StringRef Target);

} // namespace flowkeep

#endif
