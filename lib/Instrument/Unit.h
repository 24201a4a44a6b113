/// \file
/// Builds what an instrumented module hands to the runtime.

#ifndef FLOWKEEP_LIB_INSTRUMENT_UNIT_H
#define FLOWKEEP_LIB_INSTRUMENT_UNIT_H

#include "Format/Counters.h"
#include "llvm/ADT/ArrayRef.h"
#include <string>
#include <vector>

namespace llvm {
class Constant;
class GlobalObject;
class GlobalValue;
class GlobalVariable;
class Module;
} // namespace llvm

namespace flowkeep {

class UnitBuilder {
public:
  explicit UnitBuilder(llvm::Module &M);

  static bool isInstrumented(const llvm::Module &M);

  /// The array of words that all probes count in. Word 0 belongs to no record,
  /// and takes increments that are not wanted.
  llvm::GlobalVariable &data() const { return *Data; }

  /// The words of the records whose storage is FlowKeepPathTable.
  llvm::GlobalVariable &pathTables() const { return *PathTables; }

  /// Adds a record, and returns the first of its words. Counters.h
  /// explains \p Storage and \p Size.
  uint64_t addSource(unsigned Kind, unsigned Storage,
                     llvm::StringRef Descriptor,
                     uint64_t Size = FlowKeepTableWords);
  /// The same for a function's root node.
  uint64_t addRoot(llvm::StringRef Descriptor, uint64_t NumSlots,
                   uint64_t NumCounters, uint64_t NumEdgeCounters,
                   uint64_t EdgeOffset);
  /// The linker keeps the entry only if it keeps \p Owner, so the entry keeps
  /// nothing alive that was not.
  void addTarget(llvm::Constant *Address, uint64_t Key,
                 llvm::GlobalObject &Owner);

  /// Gives the arrays their sizes, and registers the unit from a constructor.
  void finish();

private:
  llvm::Constant *libraryMemory();

  llvm::Module &M;
  llvm::GlobalVariable *Data;
  llvm::GlobalVariable *PathTables;
  uint64_t NumWords = 1;
  uint64_t NumPathWords = 0;
  /// The runtime will allocate nodes or tables for it.
  bool Allocates = false;
  std::string Descriptors;
  /// The words of each FlowKeepSource.
  std::vector<uint64_t> Sources;
  /// Only the linker may drop these.
  std::vector<llvm::GlobalValue *> Kept;
};

} // namespace flowkeep

#endif
