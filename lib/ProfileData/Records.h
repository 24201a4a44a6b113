/// \file
/// The records of a .fkprof, read lazily: a page is checked, and so touched,
/// only when something on it is asked for.

#ifndef FLOWKEEP_LIB_PROFILEDATA_RECORDS_H
#define FLOWKEEP_LIB_PROFILEDATA_RECORDS_H

#include "Format/ProfileFormat.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <bitset>

namespace flowkeep {

enum class EntryOrder : uint8_t { ByKey, ByCount };

class Record {
public:
  /// Reads the record at the start of \p Rest, and drops it from there.
  static llvm::Expected<Record> take(llvm::StringRef &Rest);

  FlowKeepRecordHeader Header{};

  bool isInexact() const { return Header.Flags & FlowKeepInexact; }
  llvm::Expected<llvm::StringRef> descriptor() const;
  /// Some of its bytes.
  llvm::Expected<llvm::StringRef> descriptor(uint64_t Start,
                                             uint64_t End) const;
  /// Of a record that is neither sparse nor packed.
  llvm::Expected<llvm::StringRef> counters() const;
  llvm::Expected<llvm::StringRef> counters(uint64_t First,
                                           uint64_t Count) const;
  uint64_t numCounters() const {
    return (Header.Flags & FlowKeepPacked) && Header.DataWords
               ? peek(0)
               : Header.DataWords;
  }
  /// Those that are not zero, by index, of a record that has \p Size counters
  /// and may be packed.
  llvm::Expected<std::vector<FlowKeepEntry>> unpack(uint64_t Size) const;
  /// A word of its data, from a page that may be damaged.
  uint64_t peek(uint64_t Index) const;

  /// \name Of a sparse record
  /// @{
  uint64_t numEntries() const { return Header.DataWords / 4; }
  llvm::Expected<uint64_t> total() const;
  llvm::Expected<FlowKeepEntry> entry(EntryOrder Order, uint64_t Index) const;
  /// @}

  /// With its checksums.
  llvm::StringRef bytes() const {
    return {Start, 8 * (size() + flowkeepPages(size()))};
  }
  llvm::Error checkAll() const { return words(0, size()).takeError(); }

private:
  static constexpr uint64_t HeaderWords = sizeof(FlowKeepRecordHeader) / 8;

  uint64_t dataStart() const { return HeaderWords + Header.DescriptorWords; }
  uint64_t size() const { return dataStart() + Header.DataWords; }
  llvm::Expected<llvm::StringRef> words(uint64_t First, uint64_t Count) const;

  const char *Start = nullptr;
  mutable uint64_t CheckedPage = UINT64_MAX;
};

/// Checks that \p Bytes are all of a file of a known version.
llvm::Expected<FlowKeepFileHeader> readFileHeader(llvm::StringRef Bytes);

/// All the records of a file, or those that a ProfileIndex selected. Copies
/// share the bytes.
class RecordFile {
public:
  /// One function in the record of a module.
  struct Excerpt {
    Record Module;
    FlowKeepIndexEntry Place;
  };

  static llvm::Expected<RecordFile>
  open(std::shared_ptr<llvm::MemoryBuffer> Bytes);

  bool isWhole() const { return IsWhole; }
  llvm::ArrayRef<Record> records() const { return Records; }
  llvm::ArrayRef<Excerpt> excerpts() const { return Excerpts; }
  /// Whether the whole file has such a record.
  bool has(unsigned Kind) const { return Kinds[Kind]; }
  llvm::Error checkAll() const;
  llvm::StringRef bytes() const { return Bytes->getBuffer(); }

private:
  friend class ProfileIndex;

  std::shared_ptr<llvm::MemoryBuffer> Bytes;
  std::vector<Record> Records;
  std::vector<Excerpt> Excerpts;
  std::bitset<FlowKeepNumKinds> Kinds;
  bool IsWhole = true;
};

} // namespace flowkeep

#endif
