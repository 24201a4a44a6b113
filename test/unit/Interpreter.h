/// \file
/// Runs the small subset of IR that the editor's tests use, and counts what it
/// does. It shares nothing with the instrumentation.

#ifndef FLOWKEEP_TEST_UNIT_INTERPRETER_H
#define FLOWKEEP_TEST_UNIT_INTERPRETER_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include <map>

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

struct Execution {
  /// Of every value that was returned, or passed to a declared function.
  uint64_t Trace = 0;
  std::map<const llvm::Function *, FunctionProfile> Counts;
};

/// Calls `i32 @f(i32)` with each number below \p Calls. The declared functions
/// `@exit_on` and `@throw_on` do as they say if passed a multiple of 8.
Execution execute(llvm::Module &M, unsigned Calls);

} // namespace flowkeep

#endif
