#include "ProfileData/Trim.h"
#include "Format/Trim.h"
#include "ProfileData/ContextRecords.h"
#include "ProfileData/Merge.h"
#include "ProfileData/PathRecords.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Endian.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

static bool isNode(const Record &R) {
  return R.Header.Kind == FlowKeepRootRecord ||
         (R.Header.Kind == FlowKeepContextRecord && R.Header.DescriptorWords);
}

/// Of a root or a context.
static uint64_t functionKeyOf(const Record &R) {
  StringRef Descriptor = cantFail(R.descriptor());
  return R.Header.Kind == FlowKeepRootRecord
             ? ContextPlan::keyOf(Descriptor)
             : support::endian::read64le(Descriptor.begin());
}

static Expected<double> heatOf(const Record &R) {
  Expected<std::vector<FlowKeepEntry>> Counts = R.unpack(R.numCounters());
  if (!Counts)
    return Counts.takeError();
  return sum_of(
      map_range(*Counts, [](FlowKeepEntry E) { return double(E.Count); }));
}

Expected<EvidenceTotals> EvidenceTotals::of(const RecordFile &File) {
  if (Error E = File.checkAll())
    return E;
  EvidenceTotals All;
  for (const Record &R : File.records()) {
    if (isNode(R)) {
      Expected<double> Heat = heatOf(R);
      if (!Heat)
        return Heat.takeError();
      bool IsRoot = R.Header.Kind == FlowKeepRootRecord;
      uint64_t Depth = IsRoot ? 0 : R.Header.DescriptorWords - 1;
      All.Functions.Number += IsRoot;
      All.Functions.Weight += *Heat;
      All.Contexts.Number += Depth != 0;
      All.Contexts.Weight += *Heat * double(Depth);
    } else if (R.Header.Flags & FlowKeepSparse) {
      Total &Own = R.Header.Kind == FlowKeepPathRecord ? All.Paths : All.Values;
      Own.Number += R.numEntries();
      for (uint64_t Index : seq(R.numEntries()))
        Own.Weight += double(cantFail(R.entry(EntryOrder::ByKey, Index)).Count);
    }
  }
  return All;
}

namespace {

class Trimmer {
public:
  Trimmer() = default;
  Trimmer(const Trimmer &) = delete;
  Trimmer &operator=(const Trimmer &) = delete;
  ~Trimmer() { __flowkeep_free(&Sum); }

  Error read(const RecordFile &File) {
    if (Error E = File.checkAll())
      return E;
    for (const Record &R : make_filter_range(File.records(), isNode)) {
      Expected<double> Heat = heatOf(R);
      if (!Heat)
        return Heat.takeError();
      FunctionHeats[functionKeyOf(R)] += *Heat;
    }
    return sumError(
        __flowkeep_combine(&Sum, File.bytes().begin(), File.bytes().size(), 1));
  }

  /// Without all that is colder than \p MinHeat.
  Expected<std::string> without(uint64_t MinHeat) const {
    FlowKeepBuffer Trimmed{};
    scope_exit Free([&] { __flowkeep_free(&Trimmed); });
    if (Error E = sumError(__flowkeep_trim(&Sum, {MinHeat, 0, 0}, &Trimmed)))
      return E;
    RecordFile File = cantFail(RecordFile::open(MemoryBuffer::getMemBuffer(
        {Trimmed.Bytes, Trimmed.Size}, "", /*RequiresNullTerminator=*/false)));
    std::string Image(sizeof(FlowKeepFileHeader), '\0');
    // Records are sorted by kind, so values come before their targets.
    bool HasValues = false;
    for (const Record &R : File.records()) {
      bool IsKept = R.Header.Kind != FlowKeepTargetRecord || HasValues;
      if (isNode(R))
        IsKept = FunctionHeats.at(functionKeyOf(R)) >= double(MinHeat);
      else if (R.Header.Flags & FlowKeepSparse)
        IsKept = R.numEntries();
      HasValues |= IsKept && R.Header.Kind == FlowKeepValueRecord;
      if (IsKept)
        Image += R.bytes();
    }
    return finishImage(Image);
  }

private:
  FlowKeepBuffer Sum{};
  std::map<uint64_t, double> FunctionHeats;
};

} // namespace

Expected<std::string> trimProfile(const RecordFile &File, uint64_t Size) {
  Trimmer Cutter;
  if (Error E = Cutter.read(File))
    return E;
  Expected<std::string> Best = Cutter.without(0);
  if (!Best || Best->size() <= Size)
    return Best;
  Best = Cutter.without(UINT64_MAX);
  // This halves a range of powers of two, until the heat is known to 2%.
  constexpr double Precision = 1.0 / 32;
  for (double Low = 0, High = 64;
       Best && Best->size() <= Size && High - Low > Precision;) {
    double Middle = (Low + High) / 2;
    Expected<std::string> Next =
        Cutter.without(uint64_t(std::exp2(Middle)) + 1);
    if (!Next)
      return Next;
    (Next->size() <= Size ? High : Low) = Middle;
    if (Next->size() <= Size)
      *Best = std::move(*Next);
  }
  return Best;
}

} // namespace flowkeep
