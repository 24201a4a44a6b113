/// \file
/// The records of a .fkprof, read lazily: a page is checked, and so touched,
/// only when something on it is asked for.

#ifndef FLOWKEEP_LIB_PROFILEDATA_RECORDS_H
#define FLOWKEEP_LIB_PROFILEDATA_RECORDS_H

#include "Format/ProfileFormat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace flowkeep {

enum class EntryOrder : uint8_t { ByKey, ByCount };

class Record {
public:
  FlowKeepRecordHeader Header;

  bool mayHaveRaced() const { return Header.Flags & FlowKeepMayHaveRaced; }
  llvm::Expected<llvm::StringRef> descriptor() const;
  /// Of a record that is not sparse.
  llvm::Expected<llvm::StringRef> counters() const;

  /// \name Of a sparse record
  /// @{
  uint64_t numEntries() const { return Header.DataWords / 4; }
  llvm::Expected<uint64_t> total() const;
  llvm::Expected<FlowKeepEntry> entry(EntryOrder Order, uint64_t Index) const;
  /// @}

  llvm::Error checkAll() const { return words(0, size()).takeError(); }

private:
  friend class RecordFile;
  static constexpr uint64_t HeaderWords = sizeof(FlowKeepRecordHeader) / 8;

  uint64_t dataStart() const { return HeaderWords + Header.DescriptorWords; }
  uint64_t size() const { return dataStart() + Header.DataWords; }
  llvm::Expected<llvm::StringRef> words(uint64_t First, uint64_t Count) const;

  const char *Start = nullptr;
  mutable uint64_t CheckedPage = UINT64_MAX;
};

/// Copies share the bytes.
class RecordFile {
public:
  static llvm::Expected<RecordFile>
  open(std::shared_ptr<llvm::MemoryBuffer> Bytes);

  llvm::ArrayRef<Record> records() const { return Records; }
  bool has(unsigned Kind) const {
    return llvm::any_of(Records,
                        [&](const Record &R) { return R.Header.Kind == Kind; });
  }
  llvm::StringRef bytes() const { return Bytes->getBuffer(); }

private:
  std::shared_ptr<llvm::MemoryBuffer> Bytes;
  std::vector<Record> Records;
};

} // namespace flowkeep

#endif
