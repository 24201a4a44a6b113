/// \file
/// What `flowkeep cc` has been asked for, and the flags that that takes.

#ifndef FLOWKEEP_LIB_RUN_COMPILE_REQUEST_H
#define FLOWKEEP_LIB_RUN_COMPILE_REQUEST_H

#include "Run/Compile/ClangOptions.h"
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

  bool has(options::ID Option) const { return Parsed.hasArgNoClaim(Option); }
  /// Whether one of \p Options comes after any \p Negation.
  bool isOn(std::initializer_list<options::ID> Options,
            options::ID Negation) const;

  /// Without their `-mllvm`.
  Words pluginOptions() const;
  Words compileFlags() const;
  bool generates() const { return !Kinds.empty(); }
  bool traces() const { return !Trace.empty(); }
  bool recordsValues() const {
    return llvm::is_contained(Kinds, "values") ||
           llvm::is_contained(Kinds, "all");
  }
  /// Whether the counts come from a .fkprof.
  bool loads() const { return !EdgeProfile.empty(); }
  /// Whether anything is placed, traced or counted once the code is optimised.
  bool hasWorkAfterOptimising() const;
  /// The files that the result depends on, and clang does not know of.
  Words hiddenInputs() const;

  std::string Driver;
  /// Clang's own arguments.
  Words Given;
  /// The same, with the contents of response files.
  llvm::opt::InputArgList Parsed;
  /// The arguments that are not clang's.
  std::vector<llvm::StringRef> OwnOptions;
  bool PrintsFlags = false;

private:
  /// Returns whether \p Arg is one of the wrapper's own.
  llvm::Expected<bool> take(llvm::StringRef Arg);
  bool counts() const {
    return !Kinds.empty() && !llvm::is_contained(Kinds, "late");
  }
  llvm::Error addProfile(llvm::StringRef Path);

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

/// To embed bitcode, clang generates code in a second job, and gives that no
/// plugin. This runs the jobs of \p Clang itself. Returns the status to exit
/// with, or nothing if the command must be left to clang.
llvm::Expected<std::optional<int>> runEmbedding(const Request &Asked,
                                                const Words &Clang);

/// Compiler caches go by preprocessed text, and the files that it names. This
/// gives a line marker for each hidden input, with its hash for a line number.
llvm::Expected<std::string> markersFor(const Request &Asked);
/// A word that changes with the contents of any of the files.
llvm::Expected<std::string> hashOfFiles(const Words &Paths);

} // namespace flowkeep

#endif
