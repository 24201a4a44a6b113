#include "ProfileData/Records.h"
#include "ProfileData/Codec.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace flowkeep {

using support::endian::read64le;

Expected<StringRef> Record::words(uint64_t First, uint64_t Count) const {
  for (uint64_t Page = First / FlowKeepPageWords;
       Count && Page != flowkeepPages(First + Count); ++Page) {
    if (Page != CheckedPage && read64le(Start + (8 * (size() + Page))) !=
                                   flowkeepChecksum(Start, size(), Page))
      return corrupt("a checksum does not match");
    CheckedPage = Page;
  }
  return StringRef(Start + (8 * First), 8 * Count);
}

Expected<StringRef> Record::descriptor() const {
  return words(HeaderWords, Header.DescriptorWords);
}

Expected<StringRef> Record::counters() const {
  return words(dataStart(), Header.DataWords);
}

static Error pointsOutside() {
  return corrupt("its index points outside a record");
}

Expected<StringRef> Record::descriptor(uint64_t Start, uint64_t End) const {
  if (Start > End || End > 8 * Header.DescriptorWords)
    return pointsOutside();
  Expected<StringRef> Around =
      words(HeaderWords + (Start / 8), divideCeil(End, 8) - (Start / 8));
  if (!Around)
    return Around;
  return Around->substr(Start % 8, End - Start);
}

Expected<StringRef> Record::counters(uint64_t First, uint64_t Count) const {
  if (First > Header.DataWords || Count > Header.DataWords - First)
    return pointsOutside();
  return words(dataStart() + First, Count);
}

Expected<std::vector<FlowKeepEntry>> Record::unpack(uint64_t Size) const {
  if (Error E = checkAll())
    return E;
  bool IsPacked = Header.Flags & FlowKeepPacked;
  if ((Header.Flags & FlowKeepSparse) || numCounters() != Size)
    return corrupt("a context does not fit its function");
  std::vector<FlowKeepEntry> Entries;
  if (!IsPacked) {
    for (uint64_t Index = 0; Index != Size; ++Index)
      if (peek(Index))
        Entries.push_back({Index, peek(Index)});
    return Entries;
  }
  Decoder In(cantFail(counters()).substr(8));
  for (uint64_t Next = 0; In.isSound() && In.remaining() > 1;) {
    uint64_t Zeros = In.number(), Count = In.number();
    if (!Count)
      break;
    In.require(Zeros < Size - Next);
    Entries.push_back({Next + Zeros, Count});
    Next += Zeros + 1;
  }
  return In.finish(std::move(Entries));
}

uint64_t Record::peek(uint64_t Index) const {
  return read64le(Start + (8 * (dataStart() + Index)));
}

Expected<uint64_t> Record::total() const {
  if (!(Header.Flags & FlowKeepSparse))
    return corrupt("a record has the wrong layout");
  Expected<StringRef> Word = words(dataStart(), 1);
  if (!Word)
    return Word.takeError();
  return read64le(Word->begin());
}

Expected<FlowKeepEntry> Record::entry(EntryOrder Order, uint64_t Index) const {
  if (Order == EntryOrder::ByCount)
    Index += numEntries();
  Expected<StringRef> Pair = words(dataStart() + 1 + (2 * Index), 2);
  if (!Pair)
    return Pair.takeError();
  return FlowKeepEntry{read64le(Pair->begin()), read64le(Pair->begin() + 8)};
}

template <typename T> static bool readStruct(StringRef Bytes, T &Value) {
  static_assert(endianness::native == endianness::little);
  if (Bytes.size() < sizeof(T))
    return false;
  std::memcpy(&Value, Bytes.take_front(sizeof(T)).begin(), sizeof(T));
  return true;
}

Expected<Record> Record::take(StringRef &Rest) {
  Record R;
  R.Start = Rest.begin();
  if (!readStruct(Rest, R.Header) || R.Header.DescriptorWords > Rest.size() ||
      R.Header.DataWords > Rest.size() ||
      8 * (R.size() + flowkeepPages(R.size())) > Rest.size())
    return corrupt("a record runs past the end of the file");
  if (Error E = R.words(0, HeaderWords).takeError())
    return E;
  if ((R.Header.Flags & FlowKeepSparse) && R.Header.DataWords % 4 != 1)
    return corrupt("a record has the wrong layout");
  Rest = Rest.drop_front(8 * (R.size() + flowkeepPages(R.size())));
  return R;
}

Expected<FlowKeepFileHeader> readFileHeader(StringRef Bytes) {
  size_t Size = Bytes.size();
  FlowKeepFileHeader Header{};
  if (!readStruct(Bytes, Header))
    return createStringError("truncated profile: it ends inside its header");
  if (Header.Version > FlowKeepProfileVersion)
    return createStringError("profile format version " + Twine(Header.Version) +
                             " is newer than this FlowKeep reads (" +
                             Twine(int(FlowKeepProfileVersion)) +
                             "); upgrade FlowKeep");
  if (Size < Header.FileSize)
    return createStringError("truncated profile: it has " + Twine(Size) +
                             " of its " + Twine(Header.FileSize) + " bytes");
  if (Header.Version == 0 || Size != Header.FileSize)
    return corrupt("its header does not match its contents");
  return Header;
}

Expected<RecordFile> RecordFile::open(std::shared_ptr<MemoryBuffer> Bytes) {
  RecordFile File;
  File.Bytes = std::move(Bytes);
  if (Error E = readFileHeader(File.bytes()).takeError())
    return E;
  for (StringRef Rest = File.bytes().drop_front(sizeof(FlowKeepFileHeader));
       !Rest.empty();) {
    if (Error E = Record::take(Rest).moveInto(File.Records.emplace_back()))
      return E;
    if (unsigned Kind = File.Records.back().Header.Kind;
        Kind < File.Kinds.size())
      File.Kinds.set(Kind);
  }
  return File;
}

Error RecordFile::checkAll() const {
  for (const Record &R : Records)
    if (Error E = R.checkAll())
      return E;
  return Error::success();
}

} // namespace flowkeep
