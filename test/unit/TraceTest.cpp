#include "Trace/Data/SiteTables.h"
#include "flowkeep/ProfileData/TraceReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include <gtest/gtest.h>
#include <random>

using namespace flowkeep;
using namespace llvm;

namespace {

struct Reading {
  std::string Error;
  TraceEnding::ReasonT Reason = TraceEnding::Stopped;
  std::vector<uint64_t> Addresses;
};

} // namespace

static std::string sample() {
  return (*MemoryBuffer::getFile(FLOWKEEP_SAMPLES "/version1.fktrace"))
      ->getBuffer()
      .str();
}

static Reading read(StringRef Bytes) {
  SmallString<64> Path;
  int File = 0;
  EXPECT_FALSE(sys::fs::createTemporaryFile("trace", "fktrace", File, Path));
  FileRemover Cleanup(Path);
  raw_fd_ostream(File, /*shouldClose=*/true) << Bytes;
  Reading Result;
  Expected<TraceEnding> Ending =
      readTrace(Path, [&](const FlowKeepAccess &Access) {
        Result.Addresses.push_back(Access.Address);
        EXPECT_LT(strlen(Access.Function) + strlen(Access.Instruction) +
                      strlen(Access.File),
                  3 * Bytes.size());
        return Result.Addresses.size() < 100;
      });
  if (Ending)
    Result.Reason = Ending->Reason;
  else
    Result.Error = toString(Ending.takeError());
  return Result;
}

TEST(Trace, EveryCutReadsAsAPrefix) {
  std::string Whole = sample();
  Reading All = read(Whole);
  ASSERT_EQ(All.Reason, TraceEnding::Complete);
  for (size_t Size = 1; Size != Whole.size(); ++Size) {
    Reading Part = read(Whole.substr(0, Size));
    EXPECT_EQ(Part.Reason, TraceEnding::CutShort) << Size << Part.Error;
    EXPECT_TRUE(Part.Addresses.empty() || Part.Addresses == All.Addresses);
  }
  EXPECT_EQ(read(Whole.substr(0, Whole.size() - 1)).Addresses, All.Addresses);
}

TEST(Trace, EveryDamagedByteIsAnError) {
  for (size_t At = 0; At != sample().size(); ++At) {
    std::string Damaged = sample();
    Damaged[At] ^= 0x10;
    EXPECT_NE(read(Damaged).Error, "") << At;
  }
  EXPECT_NE(read(sample() + "more").Error, "");
}

TEST(Trace, MalformedContentsWithRightChecksumsAreSafe) {
  std::mt19937 Random(1);
  unsigned Refused = 0;
  for (int Round = 0; Round != 2000; ++Round) {
    std::string Bytes = sample();
    FlowKeepChunk Chunk = {};
    for (size_t At = sizeof(FlowKeepTraceHeader); At != Bytes.size();
         At += sizeof Chunk + Chunk.Bytes) {
      memcpy(&Chunk, &Bytes[At], sizeof Chunk);
      char *Contents = &Bytes[At + sizeof Chunk];
      if (Random() % 2)
        Contents[Random() % Chunk.Bytes] = char(Random());
      Chunk.Checksum = flowkeepWideHash(Contents, Chunk.Bytes / 8);
      Chunk.OwnChecksum = flowkeepHash(&Chunk, 2, At);
      memcpy(&Bytes[At], &Chunk, sizeof Chunk);
    }
    std::string Error = read(Bytes).Error;
    EXPECT_EQ(Error.find("checksum"), std::string::npos);
    Refused += !Error.empty();
  }
  EXPECT_GT(Refused, 500U);
}

TEST(Trace, ALargeFunctionGetsSeveralTables) {
  std::vector<TraceGroup> Groups(10000, {{TraceSite()}, FlowKeepMaxWords});
  for (size_t Index = 0; Index != Groups.size(); ++Index)
    Groups[Index].Sites[0].Fields.Position = Index;
  SiteTables Tables = encodeSiteTables("large", Groups);
  sort(Tables.Headers);
  EXPECT_EQ(unique(Tables.Headers) - Tables.Headers.begin(), 10000);

  std::vector<uint64_t> Words(Tables.Bytes.size() / 8);
  memcpy(Words.data(), Tables.Bytes.data(), Tables.Bytes.size());
  unsigned NumSites = 0;
  for (ArrayRef<uint64_t> Rest = Words; !Rest.empty();) {
    const auto *Table =
        reinterpret_cast<const FlowKeepSiteTable *>(Rest.data());
    ASSERT_TRUE(isSoundTable(Rest.take_front(Table->Bytes / 8)));
    NumSites += Table->NumSites;
    Rest = Rest.drop_front(Table->Bytes / 8);
  }
  EXPECT_EQ(NumSites, 10000U);
}
