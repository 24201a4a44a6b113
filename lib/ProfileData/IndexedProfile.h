/// \file
/// LLVM's indexed .profdata, through LLVM's own reader.

#ifndef FLOWKEEP_LIB_PROFILEDATA_INDEXEDPROFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_INDEXEDPROFILE_H

#include "ProfileData/Shape.h"
#include "llvm/Support/MemoryBuffer.h"

namespace llvm {
class IndexedInstrProfReader;
} // namespace llvm

namespace flowkeep {

/// The counters of one function. Only the IR can say what each one counts.
struct IndexedFunction : FunctionName {
  double total() const;

  /// A hash of the function's CFG.
  uint64_t Hash = 0;
  std::vector<uint64_t> Counters;
};

/// Copies share the reader.
class IndexedProfile {
public:
  static llvm::Expected<IndexedProfile>
  open(std::shared_ptr<llvm::MemoryBuffer> Bytes);

  llvm::IndexedInstrProfReader &reader() const { return *Reader; }

  /// Whether it also holds the counters of a context-sensitive training run.
  bool hasSecondRun() const;

  /// Fails unless the counters count edges of the IR.
  llvm::Error checkCountsEdges() const;

  /// Whether it has counters for this name, whatever their hash.
  bool names(llvm::StringRef Function) const;

  /// All of them, sorted by name. Counters of the second, context-sensitive
  /// training run are left out, unless there are no others.
  llvm::Expected<std::vector<IndexedFunction>> functions() const;

private:
  std::shared_ptr<llvm::MemoryBuffer> Bytes;
  std::shared_ptr<llvm::IndexedInstrProfReader> Reader;
};

} // namespace flowkeep

#endif
