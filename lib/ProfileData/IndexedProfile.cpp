#include "ProfileData/IndexedProfile.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/ProfileData/ProfileCommon.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// Walks the parts of the file that LLVM's reader will, staying inside it.
class BoundsCheck {
public:
  explicit BoundsCheck(StringRef Bytes)
      : Data(Bytes, /*IsLittleEndian=*/true, 8) {}

  bool passes(const IndexedInstrProf::Header &Header) {
    Version = Header.getIndexedProfileVersion();
    At.seek(Header.size());
    summary();
    if (Header.Version & VARIANT_MASK_CSIR_PROF)
      summary();
    hashTable(At.tell(), Header.HashOffset);
    for (uint64_t Offset : {Header.BinaryIdOffset, Header.VTableNamesOffset})
      if (Offset) {
        At.seek(Offset);
        Data.skip(At, size());
      }
    Sound &= Header.TemporalProfTracesOffset < Data.size();
    return !errorToBool(At.takeError()) && Sound;
  }

private:
  bool ok() { return At && Sound; }

  /// A number of bytes or items, which the file must be able to hold.
  uint64_t size() {
    uint64_t N = Data.getU64(At);
    Sound &= N <= Data.size();
    return Sound ? N : 0;
  }

  void summary() {
    uint64_t NumFields = size(), NumCutoffs = size();
    Sound &= NumFields >= IndexedInstrProf::Summary::NumKinds;
    Data.skip(At, 8 * NumFields);
    // LLVM stops the compiler if it cannot find the cutoff that it wants.
    uint64_t Last = 0;
    for (; NumCutoffs && ok(); --NumCutoffs) {
      uint64_t Cutoff = Data.getU64(At);
      Sound &= Cutoff > Last && Cutoff < ProfileSummary::Scale;
      Last = Cutoff;
      Data.skip(At, 16);
    }
    Sound &= Last == ProfileSummaryBuilder::DefaultCutoffs.back();
  }

  void valueData(uint64_t End) {
    uint64_t Start = At.tell();
    uint64_t RecordsEnd = Start + Data.getU32(At);
    Sound &= RecordsEnd >= Start + 8 && RecordsEnd <= End;
    for (uint32_t Kinds = Data.getU32(At); Kinds && ok(); --Kinds) {
      Sound &= Data.getU32(At) <= IPVK_Last;
      StringRef Sites = Data.getBytes(At, Data.getU32(At));
      At.seek(Start + alignTo(At.tell() - Start, 8));
      for (uint8_t NumValues : Sites.bytes())
        Data.skip(At, sizeof(InstrProfValueData) * NumValues);
      Sound &= At.tell() <= RecordsEnd;
    }
    At.seek(RecordsEnd);
  }

  /// One name, and the functions that bear it.
  void item() {
    Data.skip(At, 8);
    uint64_t NameSize = size(), DataSize = size();
    Data.skip(At, NameSize);
    uint64_t End = At.tell() + DataSize;
    while (At.tell() < End && ok()) {
      Data.skip(At, 8);
      Data.skip(At, 8 * size());
      if (Version > IndexedInstrProf::Version10)
        Data.skip(At, 8 * size());
      valueData(End);
    }
    Sound &= At.tell() == End;
  }

  /// The buckets lie end to end from \p Payload, and the table points at them.
  void hashTable(uint64_t Payload, uint64_t Table) {
    Sound &= Table % 8 == 0;
    At.seek(Table);
    uint64_t NumBuckets = size(), NumEntries = size();
    Sound &= isPowerOf2_64(NumBuckets);
    for (uint64_t Bucket = 0; Bucket != NumBuckets && ok(); ++Bucket) {
      At.seek(Table + 16 + (8 * Bucket));
      uint64_t Offset = Data.getU64(At);
      if (!Offset)
        continue;
      Sound &= Offset == Payload;
      At.seek(Payload);
      uint16_t NumItems = Data.getU16(At);
      Sound &= NumItems != 0;
      for (; NumItems && ok(); --NumItems, --NumEntries)
        item();
      Payload = At.tell();
    }
    Sound &= NumEntries == 0;
  }

  DataExtractor Data;
  DataExtractor::Cursor At{0};
  uint64_t Version = 0;
  bool Sound = true;
};

} // namespace

static Error unreadable(Error Cause) {
  auto [Code, Detail] = InstrProfError::take(std::move(Cause));
  if (Code == instrprof_error::unsupported_version)
    return createStringError("this .profdata is newer than LLVM 22 reads");
  return createStringError("corrupt .profdata: " +
                           InstrProfError(Code, Detail).message());
}

Expected<IndexedProfile> IndexedProfile::check(MemoryBufferRef File) {
  StringRef Bytes = File.getBuffer();
  if (Bytes.size() < sizeof(IndexedInstrProf::Header))
    return createStringError("truncated .profdata: it ends inside its header");
  auto Header = IndexedInstrProf::Header::readFromBuffer(Bytes.bytes_begin());
  if (!Header)
    return unreadable(Header.takeError());
  if (!(Header->Version & VARIANT_MASK_IR_PROF))
    return createStringError(
        "this is a front-end profile (-fprofile-instr-generate); "
        "FlowKeep needs an IR-level one (-fprofile-generate)");
  if (Header->Version &
      (VARIANT_MASK_BYTE_COVERAGE | VARIANT_MASK_FUNCTION_ENTRY_ONLY))
    return createStringError("this .profdata records coverage, not counts");
  if (Header->Version & VARIANT_MASK_MEMPROF)
    return createStringError(
        "this .profdata includes a heap profile; merge one without it");
  if (!BoundsCheck(Bytes).passes(*Header))
    return createStringError(
        "truncated or corrupt .profdata: its tables do not fit the file");

  auto Reader = IndexedInstrProfReader::create(
      MemoryBuffer::getMemBuffer(File, /*RequiresNullTerminator=*/false));
  if (!Reader)
    return unreadable(Reader.takeError());
  return IndexedProfile{File.getBufferIdentifier().str()};
}

} // namespace flowkeep
