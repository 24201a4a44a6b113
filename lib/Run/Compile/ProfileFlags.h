/// \file
/// Clang acts on some flags only when it counts or loads by itself. This makes
/// them work with FlowKeep's counters and profiles, or refuses them.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_PROFILEFLAGS_H
#define FLOWKEEP_LIB_RUN_COMPILE_PROFILEFLAGS_H

#include "Run/Compile/Request.h"

namespace flowkeep {

/// \p Counts and \p Loads say what FlowKeep does in place of clang.
llvm::Error checkProfileFlags(const Request &Asked, bool Counts, bool Loads);

/// Adds clang's \p Flags, and the plugin's \p Options.
void addProfileFlags(const Request &Asked, bool Counts, bool Loads,
                     Words &Flags, Words &Options);

/// Whether one of those options takes the place of \p Argument, of which clang
/// would say that it needs a profile.
bool isReplacedWhenLoading(Arguments Argument);

} // namespace flowkeep

#endif
