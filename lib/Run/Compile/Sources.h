/// \file
/// The modules of a user's build, at the point where they are counted.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_SOURCES_H
#define FLOWKEEP_LIB_RUN_COMPILE_SOURCES_H

#include "Run/Process.h"
#include "llvm/Support/CommandLine.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// The command-line options that name them.
struct SourceOptions {
  explicit SourceOptions(llvm::cl::OptionCategory &Category);

  /// Takes what follows `--` out of \p Args, as clang's arguments.
  Arguments takeArguments(Arguments Args);
  bool empty() const {
    return Clang.empty() && Database.empty() && Modules.empty();
  }

  /// A module, and the file of its -fprofile-remapping-file or an empty string.
  using Visitor =
      llvm::function_ref<llvm::Error(llvm::Module &, llvm::StringRef)>;
  /// Calls \p Visit with each module, in order. They are prepared as for the
  /// .fkprof at \p TrainedBy, or without one as clang would for LLVM's profile.
  llvm::Error forEach(llvm::StringRef TrainedBy, Visitor Visit) const;

  std::vector<std::string> Clang;
  llvm::cl::opt<std::string> Database;
  llvm::cl::list<std::string> Modules;
};

} // namespace flowkeep

#endif
