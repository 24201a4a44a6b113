/// \file
/// The flags that take the runtimes, the plugin and its options into a link.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_LINK_H
#define FLOWKEEP_LIB_RUN_COMPILE_LINK_H

#include "Run/Compile/Request.h"

namespace flowkeep {

/// Returns the flags to put after clang's own, or nothing if it will not link.
/// With `--print-flags`, they are for a link whose inputs are not yet known.
llvm::Expected<std::optional<Words>> linkFlagsFor(const Request &Asked);

} // namespace flowkeep

#endif
