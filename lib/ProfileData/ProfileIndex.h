/// \file
/// Finds the part of a .fkprof that is about some functions, without touching
/// the rest. A file of version 1 has no index, so one is made in memory.

#ifndef FLOWKEEP_LIB_PROFILEDATA_PROFILEINDEX_H
#define FLOWKEEP_LIB_PROFILEDATA_PROFILEINDEX_H

#include "ProfileData/Records.h"
#include "ProfileData/Shape.h"

namespace flowkeep {

/// The edge counters of a whole profile, by their counts.
struct CounterHistogram {
  uint64_t NumFunctions = 0, NumCounters = 0;
  /// Each count, falling, with the number of counters that have it.
  std::vector<FlowKeepEntry> Bins;
};

/// Copies share the bytes.
class ProfileIndex {
public:
  static llvm::Expected<ProfileIndex>
  open(std::shared_ptr<llvm::MemoryBuffer> Bytes);
  static llvm::Expected<ProfileIndex> of(const RecordFile &File) {
    return open(File.Bytes);
  }

  uint64_t numRecords(unsigned Kind) const;
  bool has(unsigned Kind) const { return numRecords(Kind); }

  /// What the functions with these names counted: their entries in the records
  /// of modules, and their paths, values and contexts.
  llvm::Expected<RecordFile>
  select(llvm::ArrayRef<llvm::StringRef> Names) const;
  llvm::Expected<RecordFile> selectKind(unsigned Kind) const;
  llvm::Expected<RecordFile> whole() const { return RecordFile::open(Bytes); }

  /// Whether an indirect call anywhere in the program went to \p Function.
  llvm::Expected<bool> isCallTarget(const FunctionName &Function) const;

  llvm::Expected<CounterHistogram> histogram() const;

private:
  using Places = llvm::SmallVector<FlowKeepIndexEntry, 2>;
  llvm::Error addPlaces(uint64_t Key, Places &Found) const;
  llvm::Error addRecords(const FlowKeepIndexEntry &Place,
                         RecordFile &Part) const;
  RecordFile emptyPart() const;

  std::shared_ptr<llvm::MemoryBuffer> Bytes;
  /// Holds the index, if the file does not.
  std::shared_ptr<llvm::MemoryBuffer> Made;
  Record Index;
  /// What follows the index.
  llvm::StringRef Records;
  std::array<Places, FlowKeepNumKinds> ByKind;
};

} // namespace flowkeep

#endif
