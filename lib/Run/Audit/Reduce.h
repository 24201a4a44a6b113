/// \file
/// Makes a module that shows a fault small, and fit for a bug report.

#ifndef FLOWKEEP_LIB_RUN_AUDIT_REDUCE_H
#define FLOWKEEP_LIB_RUN_AUDIT_REDUCE_H

#include "Run/Process.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// Runs llvm-reduce for at most so many \p Seconds. \p Test is a verb with its
/// options, which succeeds on a module that still shows the fault. It is also
/// given `--hazards=N`, and must fail on a module that has more.
llvm::Expected<std::unique_ptr<llvm::Module>>
reduce(const llvm::Module &M, llvm::ArrayRef<std::string> Test,
       unsigned Seconds, Scratch &Files);

/// Counts what would spoil a reproducer: constant conditions, and causes of
/// undefined behaviour. Those are `unreachable`, undefined operands, and null
/// as an address or a divisor.
unsigned countHazards(const llvm::Module &M);

/// Leaves only what stock LLVM knows of.
void removeOwnMetadata(llvm::Module &M);

/// The line with which lit would run \p Passes on a file.
std::string runLine(llvm::ArrayRef<std::string> Flags, llvm::StringRef Passes);

} // namespace flowkeep

#endif
