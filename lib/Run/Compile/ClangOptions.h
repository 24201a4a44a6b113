/// \file
/// Clang's own table of options, so that a command is read as clang reads it.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_CLANGOPTIONS_H
#define FLOWKEEP_LIB_RUN_COMPILE_CLANGOPTIONS_H

#include "clang/Options/Options.h"
#include "llvm/Option/ArgList.h"

namespace flowkeep {

namespace options = clang::options;

/// The result refers to \p Words. Clang will say what is wrong with them.
llvm::opt::InputArgList parseClangArguments(llvm::ArrayRef<const char *> Words);

/// How many of \p Words belong to the first argument.
unsigned sizeOfFirstArgument(llvm::ArrayRef<const char *> Words);

} // namespace flowkeep

#endif
