/// \file
/// Other programs, and the files that go to and from them.

#ifndef FLOWKEEP_LIB_RUN_PROCESS_H
#define FLOWKEEP_LIB_RUN_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace flowkeep {

/// A command's name, and then its arguments.
using Arguments = llvm::ArrayRef<const char *>;

std::string ownPath();
std::string pluginPath();
/// The name by which this process may load the plugin at \p Path. The command
/// has FlowKeep.so built in, and the loader finds that by its name without a
/// folder.
std::string loadableName(llvm::StringRef Path);
/// A file beside the plugin, such as a runtime.
std::string libraryPath(llvm::StringRef Name);
/// A program of the LLVM that FlowKeep was built for.
std::string llvmProgram(llvm::StringRef Name);

/// \p Make writes the file that it is given, and says whether that is to take
/// the place of \p Path. A device or `-` is given as it is.
llvm::Error
replaceFile(llvm::StringRef Path,
            llvm::function_ref<llvm::Expected<bool>(llvm::StringRef)> Make);

/// Replaces \p Path only once all is written. `-` is standard output.
llvm::Error
writeFile(llvm::StringRef Path,
          llvm::function_ref<llvm::Error(llvm::raw_pwrite_stream &)> Write);
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents);

/// The same for a profile, whose old side files go with it.
llvm::Error writeProfile(llvm::StringRef Path, llvm::StringRef Contents);

/// Runs a program on this process's own streams. Returns its status, or that of
/// a failure after saying why, if it crashed or could not start.
int runAndWait(llvm::ArrayRef<std::string> Words);

struct Command {
  std::vector<std::string> Words;
  /// Added to this process's environment, as `NAME=VALUE`.
  std::vector<std::string> Environment = {};
  /// The file for standard input, which is otherwise empty.
  std::string Input = {};
  /// Zero for no limit.
  unsigned Seconds = 0;
  /// The processes that it starts are part of the run, even after it has ended.
  bool WaitsForOrphans = false;
  /// Where it runs, if not in this process's folder.
  std::string Folder = {};
};

struct Outcome {
  int Status;
  std::string Output;
  std::string Errors;
  /// Why it did not end by itself, such as "crashed (Aborted)"; or empty.
  std::string Mishap;
  /// Some of those were still running at the time limit, and were killed.
  bool LeftOrphans = false;
};

/// A temporary folder. Threads may share one.
class Scratch {
public:
  static llvm::Expected<std::unique_ptr<Scratch>> create();
  explicit Scratch(std::string Folder) : Folder(std::move(Folder)) {}
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  const std::string &folder() const { return Folder; }
  std::string newPath(llvm::StringRef Suffix);
  llvm::Expected<std::string> newFile(llvm::StringRef Suffix,
                                      llvm::StringRef Contents);

  /// Fails only if the program cannot be started.
  llvm::Expected<Outcome> run(const Command &C);
  /// Fails with \p Purpose and the program's own messages unless it succeeds.
  llvm::Expected<std::string> runTool(const Command &C,
                                      const llvm::Twine &Purpose);

private:
  std::string Folder;
  std::atomic<unsigned> NumFiles = 0;
};

} // namespace flowkeep

#endif
