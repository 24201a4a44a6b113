/// \file
/// How the passes' findings reach the user. The libraries only return them.

#ifndef FLOWKEEP_LIB_PLUGIN_REPORT_H
#define FLOWKEEP_LIB_PLUGIN_REPORT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace llvm {
class LLVMContext;
class Pass;
} // namespace llvm

namespace flowkeep {

void reportWarnings(llvm::LLVMContext &Ctx,
                    llvm::ArrayRef<std::string> Warnings);

/// The same for a profile that the code has outgrown. Only these warnings can
/// fail a compile by `flowkeep cc -Werror`, since only these would fail
/// clang's.
void reportStale(llvm::LLVMContext &Ctx, llvm::ArrayRef<std::string> Warnings);

/// Fails the run because an input is bad.
void reportBadInput(llvm::LLVMContext &Ctx, llvm::Error E);

/// A pass for the back end that does so. When its pipeline is built there is no
/// context yet, and clang takes a fatal error for a crash.
llvm::Pass *createRefusal(std::string Message);

/// Fails the run because a check found \p Faults, if there are any.
void reportFaults(llvm::LLVMContext &Ctx, llvm::ArrayRef<std::string> Faults);

} // namespace flowkeep

#endif
