/// \file
/// What `flowkeep cc` has been asked for, and the flags that that takes.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_REQUEST_H
#define FLOWKEEP_LIB_RUN_COMPILE_REQUEST_H

#include "Run/Process.h"
#include "llvm/Support/Allocator.h"
#include <string>
#include <vector>

namespace flowkeep {

using Words = std::vector<std::string>;

class Request {
public:
  explicit Request(std::string Driver) : Driver(std::move(Driver)) {}

  llvm::Error parse(Arguments Args);

  /// These look into response files too, and skip what is for the linker. A
  /// spelling that ends in `=` takes any value.
  bool has(llvm::StringRef Flag) const { return !last({Flag}).empty(); }
  llvm::StringRef last(std::initializer_list<llvm::StringRef> Spellings) const;

  /// Without their `-mllvm`.
  Words pluginOptions() const;
  Words compileFlags() const;
  /// The linker's own flags for the runtimes that the program needs.
  Words runtimeFlags() const;
  /// Whether anything is placed, traced or counted once the code is optimised.
  bool hasWorkAfterOptimising() const;
  /// The files that the result depends on, and clang does not know of.
  Words hiddenInputs() const;

  std::string Driver;
  /// Clang's own arguments.
  Words Given;
  /// The same, with the contents of response files.
  std::vector<llvm::StringRef> Expanded;
  /// The arguments that are not clang's.
  std::vector<llvm::StringRef> OwnOptions;
  bool PrintsFlags = false;

private:
  llvm::Error take(llvm::StringRef Arg);
  llvm::Error addProfile(llvm::StringRef Path);
  void addTraceRuntime(Words &Flags) const;

  llvm::BumpPtrAllocator Memory;
  std::vector<llvm::StringRef> Kinds;
  std::vector<llvm::StringRef> Profiles;
  /// One of those that is not only a late one.
  llvm::StringRef EdgeProfile;
  /// A profile of LLVM's, and clang's flag for it.
  llvm::StringRef StockProfile;
  llvm::StringRef StockFlag;
  llvm::StringRef Trace;
  /// Each from its second dash on.
  std::vector<llvm::StringRef> TraceFilters;
};

/// Clang ignores plugins in a distributed ThinLTO back end, so this takes the
/// steps of one apart. Returns the status to exit with, or nothing if the
/// module must be left to clang.
llvm::Expected<std::optional<int>> runThinBackend(const Request &Asked);

/// Compiler caches go by preprocessed text, and the files that it names. This
/// gives a line marker for each hidden input, with its hash for a line number.
llvm::Expected<std::string> markersFor(const Request &Asked);
/// A word that changes with the contents of any of the files.
llvm::Expected<std::string> hashOfFiles(const Words &Paths);

} // namespace flowkeep

#endif
