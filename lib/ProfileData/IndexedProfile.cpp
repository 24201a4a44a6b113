#include "ProfileData/IndexedProfile.h"
#include "llvm/ProfileData/InstrProfReader.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace flowkeep {

double IndexedFunction::total() const {
  double Total = 0;
  for (uint64_t Value : Counters)
    Total += double(Value);
  return Total;
}

static Error unreadable(Error Cause) {
  auto [Code, Detail] = InstrProfError::take(std::move(Cause));
  if (Code == instrprof_error::unsupported_version)
    return createStringError("this .profdata is newer than LLVM 22 reads");
  return createStringError("truncated or corrupt .profdata: " +
                           InstrProfError(Code, Detail).message());
}

/// LLVM's reader follows the header's offsets on trust, so it would read past
/// the end of a file that was cut. Each table starts with its length.
static bool holdsItsTables(StringRef Bytes,
                           const IndexedInstrProf::Header &Header) {
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, 8);
  auto Holds = [&](uint64_t Offset, uint64_t ItemSize, uint64_t Extra) {
    if (!Offset)
      return true;
    if (!Data.isValidOffsetForDataOfSize(Offset, 8 + Extra))
      return false;
    uint64_t Length = Data.getU64(&Offset);
    return Length <= (Bytes.size() - Offset - Extra) / ItemSize;
  };
  return Holds(Header.HashOffset, 8, 8) && Holds(Header.BinaryIdOffset, 1, 0) &&
         Holds(Header.VTableNamesOffset, 1, 0) &&
         Holds(Header.TemporalProfTracesOffset, 16, 8);
}

static Expected<std::unique_ptr<IndexedInstrProfReader>>
createReader(const MemoryBuffer &Bytes) {
  auto Reader = IndexedInstrProfReader::create(MemoryBuffer::getMemBuffer(
      Bytes.getMemBufferRef(), /*RequiresNullTerminator=*/false));
  if (!Reader)
    return unreadable(Reader.takeError());
  return Reader;
}

Expected<IndexedProfile>
IndexedProfile::open(std::shared_ptr<MemoryBuffer> Bytes) {
  StringRef Contents = Bytes->getBuffer();
  if (Contents.size() < sizeof(IndexedInstrProf::Header))
    return createStringError("truncated .profdata: it ends inside its header");
  auto Header =
      IndexedInstrProf::Header::readFromBuffer(Contents.bytes_begin());
  if (!Header)
    return unreadable(Header.takeError());
  if (!holdsItsTables(Contents, *Header))
    return createStringError(
        "truncated or corrupt .profdata: its tables do not fit the file");

  IndexedProfile Profile;
  if (Error E = createReader(*Bytes).moveInto(Profile.Reader))
    return E;
  Profile.Bytes = std::move(Bytes);
  return Profile;
}

bool IndexedProfile::hasSecondRun() const {
  return Reader->hasCSIRLevelProfile();
}

Error IndexedProfile::checkCountsEdges() const {
  if (!Reader->isIRLevelProfile())
    return createStringError(
        "this is a front-end profile (-fprofile-instr-generate), which only "
        "clang can apply; train with -fprofile-generate instead, or emit the "
        "IR with -fprofile-instr-use and give profile-load no file");
  if (Reader->hasSingleByteCoverage() || Reader->functionEntryOnly())
    return createStringError("this .profdata records coverage, not counts; "
                             "train with plain -fprofile-generate");
  return Error::success();
}

bool IndexedProfile::names(StringRef Function) const {
  Expected<NamedInstrProfRecord> Record =
      Reader->getInstrProfRecord(Function, /*FuncHash=*/0);
  return Record || InstrProfError::take(Record.takeError()).first !=
                       instrprof_error::unknown_function;
}

Expected<std::vector<IndexedFunction>> IndexedProfile::functions() const {
  // A reader can go through its records only once.
  auto Records = createReader(*Bytes);
  if (!Records)
    return Records.takeError();
  std::vector<IndexedFunction> Functions;
  for (NamedInstrProfRecord &Record : **Records) {
    IndexedFunction &F = Functions.emplace_back();
    auto [Source, Name] = getParsedIRPGOName(Record.Name);
    F.Name = Name;
    if (!Source.empty())
      F.Unit.emplace().SourcePath = Source;
    F.Hash = Record.Hash;
    F.Counters = std::move(Record.Counts);
  }
  if ((*Records)->hasError())
    return unreadable((*Records)->getError());
  auto IsOfSecondRun = [&](const IndexedFunction &F) {
    return hasSecondRun() && NamedInstrProfRecord::hasCSFlagInHash(F.Hash);
  };
  if (!all_of(Functions, IsOfSecondRun))
    erase_if(Functions, IsOfSecondRun);
  stable_sort(Functions,
              [](const IndexedFunction &A, const IndexedFunction &B) {
                return A.Name < B.Name;
              });
  return Functions;
}

} // namespace flowkeep
