/// \file
/// `flowkeep trim`: makes a profile smaller, and says what that cost.

#include "ProfileData/Trim.h"
#include "Report/Listing.h"
#include "Verb.h"
#include "Verify/Print.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace flowkeep {

static Expected<uint64_t> parseSize(StringRef Text, uint64_t Whole) {
  StringRef Digits = Text.trim();
  Digits.consume_back_insensitive("b");
  Digits.consume_back("i");
  double Unit = Digits.consume_back("%") ? double(Whole) / 100 : 1, Number = 0;
  for (auto [Power, Suffix] : enumerate(std::array{"k", "m", "g"}))
    if (Unit == 1 && Digits.consume_back_insensitive(Suffix))
      Unit = double(uint64_t(1024) << (10 * Power));
  if (Digits.rtrim().getAsDouble(Number) || !(Number >= 0))
    return createStringError("--size=" + Text +
                             ": expected a size such as 500K, or a share such "
                             "as 50%");
  return uint64_t(std::min(Number * Unit, 0x1p63));
}

/// The size at which half of the evidence is left.
static Expected<uint64_t> halfway(const RecordFile &File) {
  Expected<std::string> Edges = trimProfile(File, 0);
  if (!Edges)
    return Edges.takeError();
  return std::max(Edges->size(), (Edges->size() + File.bytes().size()) / 2);
}

static void printCost(uint64_t OldSize, uint64_t NewSize,
                      const EvidenceTotals &Old, const EvidenceTotals &New,
                      bool AsJSON) {
  using Total = EvidenceTotals::Total;
  const std::tuple<StringRef, Total, Total> Rows[] = {
      {"functions", Old.Functions, New.Functions},
      {"contexts", Old.Contexts, New.Contexts},
      {"paths", Old.Paths, New.Paths},
      {"values", Old.Values, New.Values}};
  auto Lost = [](Total Before, Total After) {
    return Before.Weight > 0 ? 100 * (1 - (After.Weight / Before.Weight)) : 0;
  };
  if (AsJSON) {
    printObject(outs(), [&](json::OStream &JSON) {
      JSON.attribute("bytes",
                     json::Object{{"before", OldSize}, {"after", NewSize}});
      for (const auto &[Name, Before, After] : Rows)
        JSON.attribute(Name,
                       json::Object{{"before", Before.Number},
                                    {"after", After.Number},
                                    {"weight_lost", Lost(Before, After)}});
    });
    return;
  }
  outs() << formatv("{0} bytes, from {1}. Edge counts are whole.\n\n"
                    "evidence       before       after  weight lost\n",
                    NewSize, OldSize);
  for (const auto &[Name, Before, After] : Rows)
    outs() << formatv("{0,-9}{1,12}{2,12}{3,12:f3}%\n", Name, Before.Number,
                      After.Number, Lost(Before, After));
}

Expected<Status> runTrim(Arguments Args) {
  static cl::OptionCategory Category("Options");
  static cl::opt<std::string> Input(cl::Positional, cl::Required,
                                    cl::desc("PROFILE"), cl::cat(Category));
  static cl::opt<std::string> Output("o", cl::Required, cl::value_desc("file"),
                                     cl::desc("Where to write"),
                                     cl::cat(Category));
  static cl::opt<std::string> Size(
      "size", cl::value_desc("bytes|N%"),
      cl::desc(
          "The most that it may take, such as 500K or 50% (by default, half "
          "of the evidence goes)"),
      cl::cat(Category));
  static cl::opt<bool> AsJSON("json", cl::desc("Print JSON"),
                              cl::cat(Category));
  if (Error E = parseOptions(
          Args, Category,
          "Gives up the coldest contexts, trips, paths and values of a "
          ".fkprof, until it\nis small enough. Edge counts stay whole.\n\n"
          "  flowkeep trim app.fkprof --size=500K -o small.fkprof\n"))
    return E;
  if (Output == "-")
    return createStringError("-o needs a file, since the cost is printed");

  if (Error E = checkNameOfMeasured(Output))
    return E;

  Expected<RecordFile> File = readRecordFile(Input);
  if (!File)
    return File.takeError();
  Expected<uint64_t> Wanted = Size.empty()
                                  ? inFile(Input, halfway(*File))
                                  : parseSize(Size, File->bytes().size());
  Expected<EvidenceTotals> Before =
      Wanted ? inFile(Input, EvidenceTotals::of(*File)) : Wanted.takeError();
  Expected<std::string> Bytes =
      Before ? inFile(Input, trimProfile(*File, *Wanted)) : Before.takeError();
  if (Error E = Bytes ? writeProfile(Output, *Bytes) : Bytes.takeError())
    return E;
  printCost(File->bytes().size(), Bytes->size(), *Before,
            cantFail(EvidenceTotals::of(cantFail(
                RecordFile::open(MemoryBuffer::getMemBufferCopy(*Bytes))))),
            AsJSON);
  if (Bytes->size() > *Wanted)
    printWarnings(formatv("{0}: the edge counts alone take more than {1} bytes",
                          Input.getValue(), *Wanted)
                      .str());
  return Status::Fine;
}

} // namespace flowkeep
