#include "Load/Summary.h"
#include "ProfileData/ContextRecords.h"
#include "ProfileData/ProfileFile.h"
#include "ProfileData/ValueRecords.h"
#include "llvm/ProfileData/ProfileCommon.h"
#include <gtest/gtest.h>

using namespace flowkeep;
using namespace llvm;

static ProfileFile sample(StringRef Name) {
  return cantFail(ProfileFile::open((FLOWKEEP_SAMPLES "/" + Name).str()));
}

constexpr std::array<StringRef, 3> Samples{
    "version1.fkprof", "version1-evidence.fkprof", "version2.fkprof"};

static std::vector<Count> countsOf(const MeasuredFunction &F) {
  std::vector<Count> All;
  for (const BlockCounts &B : F.Blocks) {
    All.push_back(B.Executions);
    append_range(All, B.Edges);
  }
  return All;
}

TEST(ProfileIndex, SelectsAllOfOneFunctionAndNoOther) {
  for (StringRef Name : Samples) {
    ProfileIndex Index = cantFail(sample(Name).index());
    MeasuredProfile Whole = cantFail(sample(Name).measured());
    ContextRecords AllContexts = cantFail(ContextRecords::read(Whole.file()));
    ValueRecords AllValues = cantFail(ValueRecords::read(Whole.file(), 1));
    ASSERT_GT(Whole.functions().size(), 1U);
    for (const MeasuredFunction &F : Whole.functions()) {
      RecordFile Part = cantFail(Index.select({F.Name}));
      MeasuredProfile Own = cantFail(MeasuredProfile::read(Part));
      ASSERT_EQ(Own.functions().size(), 1U) << F.Name;
      EXPECT_EQ(countsOf(Own.functions().front()), countsOf(F)) << F.Name;
      EXPECT_EQ(cantFail(ValueRecords::read(Part, 1)).Sites.size(),
                size_t(count_if(AllValues.Sites, [&](const MeasuredValues &V) {
                  return V.Site.Function.Name == F.Name;
                })));

      auto Total = [&](ContextRecords Contexts) {
        double Sum = 0;
        if (auto *Found = Contexts.find(functionId(F, F.CFG.digest())))
          for (ArrayRef<double> Tally : make_second_range(Found->Contexts))
            Sum += sum_of(Tally);
        return Sum;
      };
      EXPECT_EQ(Total(cantFail(ContextRecords::read(Part))),
                Total(AllContexts));
    }
    EXPECT_TRUE(cantFail(Index.select({"absent"})).excerpts().empty());
  }
}

TEST(ProfileIndex, SummarisesTheCountersAsLLVMWould) {
  // The first has paths in place of counters.
  for (StringRef Name : drop_begin(Samples)) {
    InstrProfSummaryBuilder Peer(ProfileSummaryBuilder::DefaultCutoffs.vec());
    RecordFile File = cantFail(sample(Name).records());
    for (const Record &R : File.records()) {
      if (R.Header.Kind != FlowKeepEdgeRecord)
        continue;
      uint64_t First = 0;
      Descriptor Module =
          cantFail(Descriptor::decode(cantFail(R.descriptor())));
      for (const CounterPlan &F : Module.Functions) {
        for (uint64_t Index : seq<uint64_t>(F.Counted.count()))
          Peer.addInternalCount(R.peek(First + Index));
        First += F.numCounters();
      }
    }
    std::unique_ptr<ProfileSummary>
        Expected = Peer.getSummary(),
        Own = summaryOf(cantFail(cantFail(sample(Name).index()).histogram()));
    EXPECT_GT(Own->getTotalCount(), 0U);
    EXPECT_EQ(Own->getTotalCount(), Expected->getTotalCount());
    for (auto [A, B] :
         zip_equal(Own->getDetailedSummary(), Expected->getDetailedSummary())) {
      EXPECT_EQ(A.MinCount, B.MinCount);
      EXPECT_EQ(A.NumCounts, B.NumCounts);
    }
  }
}

TEST(ProfileIndex, NeverGivesOtherCountsFromADamagedFile) {
  auto Read = [](StringRef Bytes) -> std::optional<std::vector<Count>> {
    auto Index = expectedToOptional(
        ProfileIndex::open(MemoryBuffer::getMemBufferCopy(Bytes)));
    auto Part =
        Index ? expectedToOptional(Index->select({"main"})) : std::nullopt;
    auto Own =
        Part ? expectedToOptional(MeasuredProfile::read(*Part)) : std::nullopt;
    if (!Own)
      return std::nullopt;
    return Own->functions().empty() ? std::vector<Count>()
                                    : countsOf(Own->functions().front());
  };
  std::string Bytes = sample("version2.fkprof").bytes().str();
  std::optional<std::vector<Count>> Sound = Read(Bytes);
  ASSERT_FALSE(Sound.value_or(std::vector<Count>()).empty());
  unsigned Refused = 0, Unread = 0;
  for (char &Byte : Bytes) {
    Byte ^= 4;
    std::optional<std::vector<Count>> Found = Read(Bytes);
    Byte ^= 4;
    ++(Found ? Unread : Refused);
    EXPECT_TRUE(!Found || Found == Sound) << &Byte - Bytes.data();
  }
  EXPECT_GT(Refused, 100U);
  EXPECT_GT(Unread, 100U);
}
