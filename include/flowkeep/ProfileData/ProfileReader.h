/// \file
/// Reads a .fkprof, with no need for the program's IR.
/// examples/research/HotPaths.cpp uses it.

#ifndef FLOWKEEP_PROFILEDATA_PROFILEREADER_H
#define FLOWKEEP_PROFILEDATA_PROFILEREADER_H

#include "flowkeep/Flow/BlockCounts.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <string>
#include <vector>

namespace flowkeep {

class JoinedProfile;

struct ProfiledBlock {
  /// Its name in the IR, or else `#` and its position.
  std::string Name;
  /// Of its first instruction. It is zero without debug information.
  unsigned Line = 0;
  /// In the IR that was counted. It is zero in a profile of version 1.
  uint64_t NumInstructions = 0;
  llvm::SmallVector<unsigned, 2> Successors;
  BlockCounts Counts;
};

struct ProfiledFunction {
  /// The linker's name.
  std::string Name;
  /// For a local function, the source of its module.
  std::string Unit;
  /// The file that the blocks' lines are in.
  std::string File;
  /// The first is the entry.
  std::vector<ProfiledBlock> Blocks;
};

/// The values that one instruction saw.
struct ValueProfile {
  unsigned Block;
  /// "call target", "size" or "switch".
  llvm::StringRef Kind;
  uint64_t Total;
  /// Each a function's name or a number, the most frequent first.
  std::vector<std::pair<std::string, Count>> Values;
};

/// A function's counts when it was reached through one chain of calls.
struct ContextProfile {
  /// By number, outermost first.
  std::vector<size_t> Callers;
  std::vector<uint64_t> BlockCounts;
};

/// Functions are numbered from zero. Copies share what was read.
class ProfileReader {
public:
  /// Adds the file's side files. An error names the file.
  static llvm::Expected<ProfileReader> open(llvm::StringRef Path);

  size_t numFunctions() const;
  ProfiledFunction function(size_t Number) const;

  /// Returns false to stop.
  using PathVisitor =
      llvm::function_ref<bool(llvm::ArrayRef<unsigned> Blocks, Count Runs)>;
  /// Visits a function's paths, the most frequent first.
  llvm::Error forEachPath(size_t Number, PathVisitor Visit) const;
  std::vector<ValueProfile> values(size_t Number) const;
  std::vector<ContextProfile> contexts(size_t Number) const;

private:
  std::shared_ptr<const JoinedProfile> All;
};

} // namespace flowkeep

#endif
