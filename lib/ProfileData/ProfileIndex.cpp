#include "ProfileData/ProfileIndex.h"
#include "Format/Index.h"
#include "ProfileData/Codec.h"
#include "ProfileData/ContextRecords.h"
#include "ProfileData/ValueRecords.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace flowkeep {

using support::endian::read64le;

constexpr uint64_t EntryWords = sizeof(FlowKeepIndexEntry) / 8;

static Expected<std::shared_ptr<MemoryBuffer>>
makeIndex(std::shared_ptr<MemoryBuffer> Bytes) {
  Expected<RecordFile> File = RecordFile::open(std::move(Bytes));
  if (!File)
    return File.takeError();
  if (Error E = File->checkAll())
    return E;
  StringRef Records = File->bytes().drop_front(sizeof(FlowKeepFileHeader));
  FlowKeepBuffer Index{};
  scope_exit Free([&] { __flowkeep_free(&Index); });
  if (int Failure =
          __flowkeep_make_index(&Index, Records.begin(), Records.size()))
    return Failure == EILSEQ
               ? corrupt("a descriptor is malformed")
               : errorCodeToError({Failure, std::generic_category()});
  return MemoryBuffer::getMemBufferCopy({Index.Bytes, Index.Size});
}

Expected<ProfileIndex> ProfileIndex::open(std::shared_ptr<MemoryBuffer> Bytes) {
  Expected<FlowKeepFileHeader> Header = readFileHeader(Bytes->getBuffer());
  if (!Header)
    return Header.takeError();
  ProfileIndex Result;
  Result.Records = Bytes->getBuffer().drop_front(sizeof *Header);
  Result.Bytes = std::move(Bytes);
  StringRef InMemory;
  if (Header->Version == FlowKeepUnindexedVersion) {
    if (Error E = makeIndex(Result.Bytes).moveInto(Result.Made))
      return E;
    InMemory = Result.Made->getBuffer();
  }
  if (Error E = Record::take(Result.Made ? InMemory : Result.Records)
                    .moveInto(Result.Index))
    return E;
  if (const FlowKeepRecordHeader &Own = Result.Index.Header;
      Own.Kind != FlowKeepIndexRecord || Own.DataWords % EntryWords ||
      !Own.DescriptorWords || Own.DescriptorWords % 2)
    return corrupt("its index is malformed");
  for (auto [Kind, Found] : enumerate(Result.ByKind))
    if (Error E = Result.addPlaces(Kind, Found))
      return E;
  return Result;
}

/// The search reads pages that it does not check. The entries on both sides of
/// where it ends are checked, which proves that it ended in the right place.
Error ProfileIndex::addPlaces(uint64_t Key, Places &Found) const {
  uint64_t Size = Index.Header.DataWords / EntryWords;
  auto Positions = seq(Size);
  uint64_t First = partition_point(Positions,
                                   [&](uint64_t At) {
                                     return Index.peek(At * EntryWords) < Key;
                                   }) -
                   Positions.begin();
  for (uint64_t At = First ? First - 1 : 0; At != Size; ++At) {
    Expected<StringRef> Words = Index.counters(At * EntryWords, EntryWords);
    if (!Words)
      return Words.takeError();
    FlowKeepIndexEntry Place{};
    std::memcpy(&Place, Words->begin(), sizeof Place);
    if (Place.Key > Key)
      break;
    if (Place.Key == Key)
      Found.push_back(Place);
  }
  return Error::success();
}

uint64_t ProfileIndex::numRecords(unsigned Kind) const {
  return sum_of(map_range(ByKind[Kind], [](const FlowKeepIndexEntry &Run) {
    return uint64_t(Run.NumRecords);
  }));
}

Error ProfileIndex::addRecords(const FlowKeepIndexEntry &Place,
                               RecordFile &Part) const {
  StringRef Rest = Records.substr(Place.Offset);
  for (uint32_t Left = Place.NumRecords; Left; --Left) {
    Expected<Record> Next = Record::take(Rest);
    if (!Next)
      return Next.takeError();
    if (Place.DescriptorEnd)
      Part.Excerpts.push_back({*Next, Place});
    else
      Part.Records.push_back(*Next);
  }
  return Error::success();
}

RecordFile ProfileIndex::emptyPart() const {
  RecordFile Part;
  Part.Bytes = Bytes;
  Part.IsWhole = false;
  for (auto [Kind, Found] : enumerate(ByKind))
    Part.Kinds[Kind] = !Found.empty();
  return Part;
}

Expected<RecordFile> ProfileIndex::select(ArrayRef<StringRef> Names) const {
  RecordFile Part = emptyPart();
  // The readers expect records in the order of the file.
  auto AddAll = [&](std::vector<uint64_t> Keys) -> Error {
    sort(Keys);
    Places Found;
    for (uint64_t Key : make_range(Keys.begin(), unique(Keys)))
      if (Error E = addPlaces(Key, Found))
        return E;
    sort(Found, [](const FlowKeepIndexEntry &A, const FlowKeepIndexEntry &B) {
      return std::tie(A.Offset, A.DescriptorStart) <
             std::tie(B.Offset, B.DescriptorStart);
    });
    for (const FlowKeepIndexEntry &Place : Found)
      if (Error E = addRecords(Place, Part))
        return E;
    return Error::success();
  };
  std::vector<uint64_t> OfNames, OfContexts;
  for (StringRef Name : Names)
    OfNames.push_back(flowkeepNameKey(Name.bytes_begin(), Name.size()));
  if (Error E = AddAll(std::move(OfNames)))
    return E;
  for (const Record &R : Part.Records) {
    if (R.Header.Kind != FlowKeepRootRecord)
      continue;
    Expected<StringRef> Plan = R.descriptor();
    if (!Plan)
      return Plan.takeError();
    OfContexts.push_back(ContextPlan::keyOf(*Plan));
  }
  if (Error E = AddAll(std::move(OfContexts)))
    return E;
  return Part;
}

Expected<RecordFile> ProfileIndex::selectKind(unsigned Kind) const {
  RecordFile Part = emptyPart();
  for (const FlowKeepIndexEntry &Run : ByKind[Kind])
    if (Error E = addRecords(Run, Part))
      return E;
  return Part;
}

Expected<bool> ProfileIndex::isCallTarget(const FunctionName &Function) const {
  Places Found;
  if (Error E = addPlaces(targetKey(Function), Found))
    return E;
  return !Found.empty();
}

Expected<CounterHistogram> ProfileIndex::histogram() const {
  Expected<StringRef> Words = Index.descriptor();
  if (!Words)
    return Words.takeError();
  CounterHistogram Result{
      read64le(Words->begin()), read64le(Words->begin() + 8), {}};
  for (const char *At = Words->begin() + 16; At != Words->end(); At += 16)
    Result.Bins.push_back({read64le(At), read64le(At + 8)});
  return Result;
}

} // namespace flowkeep
