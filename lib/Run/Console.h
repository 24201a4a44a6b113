/// \file
/// What the command tells the user while it works.

#ifndef FLOWKEEP_LIB_RUN_CONSOLE_H
#define FLOWKEEP_LIB_RUN_CONSOLE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"

namespace flowkeep {

void printWarnings(llvm::ArrayRef<std::string> Warnings);

/// Says what is going on, in one line of a terminal. Elsewhere it is silent.
void showProgress(const llvm::Twine &Text);

} // namespace flowkeep

#endif
