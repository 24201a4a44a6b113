/// \file
/// A .fkprof: every kind of record, the verbs that list them, merging, and use.

#include "ProfileData/Merge.h"
#include "ProfileData/ProfileFile.h"
#include "ProfileData/StockExport.h"
#include "ProfileData/TextExport.h"
#include "ProfileData/Trim.h"
#include "Report/BuildPage.h"
#include "Report/Exports.h"
#include "Report/Profiles.h"
#include "Support.h"
#include "llvm/Support/Endian.h"
#include <random>

using namespace flowkeep;
using namespace flowkeep::fuzz;
using namespace llvm;

static Expected<RecordFile> open(StringRef Bytes) {
  return RecordFile::open(MemoryBuffer::getMemBufferCopy(Bytes));
}

static bool isSound(const RecordFile &File) {
  return __flowkeep_is_sound(File.bytes().begin(), File.bytes().size());
}

static void merge(const RecordFile &File) {
  ProfileSum Sum(/*AllowsOtherBuilds=*/true);
  cantFail(
      Sum.add(cantFail(readRecordFile(sample("version1-evidence.fkprof"))), 1));
  consumeError(Sum.add(File, 3));
  if (std::optional<StringRef> Bytes = expectedToOptional(Sum.finish()))
    require(isSound(cantFail(open(*Bytes))), "a sum is sound");
}

static void convert(const RecordFile &File) {
  if (auto Trimmed =
          expectedToOptional(trimProfile(File, File.bytes().size() / 2)))
    require(isSound(cantFail(open(*Trimmed))), "a trimmed profile is sound");
  std::optional<PortableProfile> Counts =
      expectedToOptional(PortableProfile::read(File));
  if (!Counts)
    return;
  consumeError(writeStockProfile(*Counts).takeError());
  consumeError(
      ProfileFile::open(asFile(writeTextProfile(*Counts))).takeError());
}

static void list(StringRef Path, const MeasuredProfile &Profile, bool AsJSON) {
  Top Limit = cantFail(Top::parse("20"));
  consumeError(showContexts(nulls(), Profile.file(), "", Limit, AsJSON));
  consumeError(showTrips(nulls(), Profile.file(), "", Limit, AsJSON));
  ProfileFile File = cantFail(ProfileFile::open(Path));
  cantFail(diffProfiles(nulls(), File, File, AsJSON));
  auto Joined = expectedToOptional(JoinedProfile::read(File, true));
  if (!Joined)
    return;
  consumeError(showProfile(nulls(), **Joined, "", Limit, AsJSON));
  consumeError(writeBuildPage(Path, **Joined, {20, 20, {}}).takeError());
  writeFoldedStacks(nulls(), **Joined);
}

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Path = asFile(toStringRef(ArrayRef(Data, Size)));
  std::optional<RecordFile> File = expectedToOptional(readRecordFile(Path));
  bool IsWhole = File && none_of(File->records(), [](const Record &R) {
                   return errorToBool(R.checkAll());
                 });
  require(IsWhole == bool(__flowkeep_is_sound(
                         reinterpret_cast<const char *>(Data), Size)),
          "the runtime and the reader agree on what is sound");
  if (!File)
    return 0;

  merge(*File);
  bool AsJSON = Size / 8 % 2;
  runVerb(runPaths, {Path.c_str(), AsJSON ? "--json" : "--top=90%"});
  if (auto Values = expectedToOptional(ValueRecords::read(*File, 8)))
    for (const MeasuredValues *Site : rankedSites(*Values))
      for (FlowKeepEntry Value : Site->Top)
        describeValue(*Values, Site->Site.Kind, Value.Key);
  if (auto Profile = expectedToOptional(MeasuredProfile::read(*File))) {
    list(Path, *Profile, AsJSON);
    LLVMContext Ctx;
    optimise(*readSample("evidence.ll", Ctx), "profile-load", Path);
  }
  // This replaces the file.
  convert(cantFail(open(toStringRef(ArrayRef(Data, Size)))));
  return 0;
}

/// Mostly it changes one record, and keeps the sizes and checksums right.
size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size, size_t MaxSize,
                               unsigned Seed) {
  std::mt19937 Random(Seed);
  auto File = expectedToOptional(open(toStringRef(ArrayRef(Data, Size))));
  if (!File || !isSound(*File) || File->records().empty() || Random() % 20 == 0)
    return LLVMFuzzerMutate(Data, Size, MaxSize);

  std::string Result =
      File->bytes().take_front(sizeof(FlowKeepFileHeader)).str();
  const Record *Chosen = &File->records()[Random() % File->records().size()];
  for (const Record &R : File->records()) {
    FlowKeepRecordHeader Header = R.Header;
    std::string Descriptor = cantFail(R.descriptor()).str(),
                Counts = cantFail(R.counters()).str();
    unsigned Copies = 1, Choice = Random() % 16;
    size_t Room = Random() % 4 ? 0 : 32;
    if (&R == Chosen && Choice == 0)
      Copies = 2 * (Random() % 2);
    else if (&R == Chosen && Choice == 1)
      Header = {uint32_t(Random() % 9), uint32_t(Random() % 8), 0, 0};
    else if (&R == Chosen)
      mutateWords(Choice % 2 ? Descriptor : Counts, Room);
    Header.DescriptorWords = Descriptor.size() / 8;
    Header.DataWords = Counts.size() / 8;

    std::string Bytes(reinterpret_cast<char *>(&Header), sizeof Header);
    Bytes += Descriptor + Counts;
    for (uint64_t Words = Bytes.size() / 8, Page = 0;
         Page != flowkeepPages(Words); ++Page) {
      uint64_t Checksum = flowkeepChecksum(Bytes.data(), Words, Page);
      Bytes.append(reinterpret_cast<char *>(&Checksum), sizeof Checksum);
    }
    for (; Copies; --Copies)
      Result += Bytes;
  }
  if (Result.size() > MaxSize)
    return Size;
  support::endian::write64le(&Result[offsetof(FlowKeepFileHeader, FileSize)],
                             Result.size());
  return copy(Result, Data) - Data;
}
