#include "ProfileData/ProfileFile.h"
#include "ProfileData/ValueRecords.h"
#include "llvm/ProfileData/InstrProfWriter.h"
#include "llvm/Support/MemoryBuffer.h"
#include <gtest/gtest.h>

using namespace flowkeep;
using namespace llvm;

static std::string sample() {
  return (*MemoryBuffer::getFile(FLOWKEEP_SAMPLES "/version1.fkprof"))
      ->getBuffer()
      .str();
}

template <typename T> static std::string errorOf(Expected<T> Result) {
  return Result ? "" : toString(Result.takeError());
}

static Expected<MeasuredProfile> parse(StringRef Bytes) {
  Expected<RecordFile> File =
      RecordFile::open(MemoryBuffer::getMemBufferCopy(Bytes));
  if (Error E = File ? PathRecords::read(*File).takeError() : File.takeError())
    return E;
  if (Error E = ValueRecords::read(*File, 4).takeError())
    return E;
  return MeasuredProfile::read(*File);
}

TEST(MeasuredProfile, RefusesEveryCutAndEveryChangedBit) {
  std::string Bytes = sample();
  ASSERT_EQ(errorOf(parse(Bytes)), "");
  for (size_t At = FlowKeepMagicSize; At != Bytes.size(); ++At) {
    EXPECT_NE(errorOf(parse(Bytes.substr(0, At))), "") << At;
    for (unsigned Bit = 0; Bit != 8; ++Bit) {
      std::string Damaged = Bytes;
      Damaged[At] = char(Damaged[At] ^ (1 << Bit));
      EXPECT_NE(errorOf(parse(Damaged)), "") << At;
    }
  }
}

TEST(MeasuredProfile, SurvivesDamageBehindAGoodChecksum) {
  unsigned Refused = 0;
  RecordFile Sound =
      cantFail(RecordFile::open(MemoryBuffer::getMemBufferCopy(sample())));
  size_t Start = sizeof(FlowKeepFileHeader);
  for (const Record &R : Sound.records()) {
    size_t Words =
        (sizeof R.Header / 8) + R.Header.DescriptorWords + R.Header.DataWords;
    ASSERT_EQ(flowkeepPages(Words), 1U);
    for (size_t At = 0; At != 8 * Words; ++At)
      for (char Byte : {'\0', '\3', '\x7f', '\xff'}) {
        std::string Bytes = Sound.bytes().str();
        Bytes[Start + At] = Byte;
        uint64_t Checksum = flowkeepChecksum(&Bytes[Start], Words, 0);
        std::memcpy(&Bytes[Start + (8 * Words)], &Checksum, 8);
        Refused += !errorOf(parse(Bytes)).empty();
      }
    Start += 8 * (Words + 1);
  }
  EXPECT_GT(Refused, 100U);
}

TEST(IndexedProfile, IsRefusedWhereverItIsCut) {
  InstrProfWriter Writer;
  cantFail(Writer.mergeProfileKind(InstrProfKind::IRInstrumentation));
  for (const char *Name : {"f", "g"}) {
    NamedInstrProfRecord Record(Name, 7, {1, 2, 3});
    Record.reserveSites(IPVK_MemOPSize, 1);
    Record.addValueData(IPVK_MemOPSize, 0, {{8, 1}, {16, 2}}, nullptr);
    Writer.addRecord(std::move(Record), consumeError);
  }
  std::string Bytes = Writer.writeBuffer()->getBuffer().str();
  auto Open = [](StringRef Contents) {
    return IndexedProfile::open(MemoryBuffer::getMemBufferCopy(Contents));
  };
  EXPECT_EQ(cantFail(cantFail(Open(Bytes)).functions()).size(), 2U);
  for (size_t At = 8; At != Bytes.size(); ++At)
    EXPECT_NE(errorOf(Open(Bytes.substr(0, At))), "") << At;
}

TEST(TextProfile, ReadsWhatPeopleType) {
  for (const char *Text :
       {"function a-b\nedge x -> y 1000",
        "FUNCTION @a-b\r\n\r\n\tEdge %x->%y 1,000 # hot\r\n",
        "; note\rfunction \"a\\2Db\"\redge\xC2\xA0\"x\" y 1_000"}) {
    Expected<TextProfile> Profile = TextProfile::parse(Text);
    ASSERT_TRUE(bool(Profile)) << toString(Profile.takeError());
    const TextProfile::Statement &S = Profile->Functions.at(0).Statements.at(0);
    EXPECT_EQ(Profile->Functions[0].Name.Text + S.Names[0].Text +
                  S.Names[1].Text,
              "a-bxy");
    EXPECT_EQ(S.Counts[0], Count::exact(1000));
  }
}

TEST(TextProfile, ErrorsGiveLineAndColumn) {
  for (auto [Text, Start] :
       {std::pair{"entry 1", "1:1: a 'function NAME' line"},
        {"function f\r\n  blok x 1", "2:3: unknown keyword 'blok'"},
        {"function f\nblock x", "2:8: the line ends early"},
        {"function f\nentry 1 2", "2:9: unexpected '2'"},
        {"function f\nentry 1,5", "2:7: expected a count"},
        {"function f\nentry -1", "2:7: expected a count"},
        {"function f\nentry 18446744073709551616", "2:7: the count"},
        {"function \"f", "1:10: this quote"},
        {"version 3", "1:9: text profile version 3 is newer"}})
    EXPECT_EQ(errorOf(TextProfile::parse(Text)).substr(0, strlen(Start)),
              Start);
}
