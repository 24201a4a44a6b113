/// \file
/// Finds out, without loading it, whether a plugin can be loaded. One that
/// brings another libLLVM into a process would abort it.

#ifndef FLOWKEEP_LIB_RUN_PLUGINS_H
#define FLOWKEEP_LIB_RUN_PLUGINS_H

#include "llvm/Support/Error.h"

namespace flowkeep {

/// Fails if the plugin is missing, is no shared library, or needs another LLVM.
llvm::Error checkPlugin(llvm::StringRef Path);

} // namespace flowkeep

#endif
