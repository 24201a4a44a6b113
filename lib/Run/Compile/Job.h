/// \file
/// The commands that clang's driver would run. Only the driver knows what its
/// arguments, configuration files and defaults come to, so it is asked.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_JOB_H
#define FLOWKEEP_LIB_RUN_COMPILE_JOB_H

#include "Run/Compile/Request.h"

namespace flowkeep {

/// One command, in the driver's own spelling.
struct Job {
  bool has(llvm::StringRef Flag) const;
  /// What follows \p Prefix in the last word that starts with it.
  std::optional<llvm::StringRef> joined(llvm::StringRef Prefix) const;
  /// The word after each \p Flag.
  Words allAfter(llvm::StringRef Flag) const;
  /// The last of those, or an empty string.
  std::string after(llvm::StringRef Flag) const;

  /// The program, and then its arguments.
  Words Line;
  /// The triple that the driver works for.
  std::string Target;
};

/// The jobs of the command \p Driver, in order. Their temporary files are in
/// \p Files. If the driver refuses the command, the error has its message.
llvm::Expected<std::vector<Job>> listJobs(Words Driver, Scratch &Files,
                                          llvm::StringRef Folder = "");

/// Returns the first job with a word that starts with \p Prefix. There is none
/// if the driver refuses \p Args, and it says why when it is run in earnest.
llvm::Expected<std::optional<Job>>
findJob(const Request &Asked, const Words &Args, llvm::StringRef Prefix);

} // namespace flowkeep

#endif
