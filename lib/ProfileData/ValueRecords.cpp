#include "ProfileData/ValueRecords.h"
#include "ProfileData/Codec.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

StringRef valueKindName(ValueKind Kind) {
  constexpr std::array<StringRef, 3> Names{"call target", "memory size",
                                           "switch operand"};
  return Names[size_t(Kind)];
}

std::string ValueSite::encode() const {
  Encoder Out;
  Function.encode(Out);
  for (uint64_t N : {Digest, uint64_t(Kind), uint64_t(Block), uint64_t(Ordinal),
                     uint64_t(Line)})
    Out.number(N);
  return Out.finish();
}

Expected<ValueSite> ValueSite::decode(StringRef Bytes) {
  Decoder In(Bytes);
  ValueSite Site{FunctionName::decode(In), In.number(),
                 ValueKind(In.number(uint64_t(ValueKind::SwitchOperand)))};
  for (unsigned *Field : {&Site.Block, &Site.Ordinal, &Site.Line})
    *Field = In.number(UINT32_MAX);
  return In.finish(std::move(Site));
}

uint64_t targetKey(const FunctionName &Target) {
  Encoder Out;
  Target.encode(Out);
  return xxh3_64bits(Out.finish()) | FLOWKEEP_TARGET_BIT;
}

std::string encodeTargets(ArrayRef<FunctionName> Targets) {
  Encoder Out;
  Out.number(Targets.size());
  for (const FunctionName &Target : Targets)
    Target.encode(Out);
  return Out.finish();
}

static Error readTargets(StringRef Descriptor, ValueRecords &All) {
  Decoder In(Descriptor);
  for (uint64_t Left = In.number(In.remaining()); Left && In.isSound();
       --Left) {
    FunctionName Target = FunctionName::decode(In);
    All.Targets.try_emplace(targetKey(Target), Target);
  }
  return In.finish(true).takeError();
}

static Error readSite(const Record &R, StringRef Descriptor, uint64_t MaxValues,
                      MeasuredValues &Values) {
  if (Error E = ValueSite::decode(Descriptor).moveInto(Values.Site))
    return E;
  if (Error E = R.total().moveInto(Values.Total))
    return E;
  uint64_t Left = Values.Total;
  for (uint64_t Index = 0; Index != R.numEntries(); ++Index) {
    Expected<FlowKeepEntry> Value = R.entry(EntryOrder::ByCount, Index);
    if (!Value)
      return Value.takeError();
    if (Value->Count > Left)
      return corrupt("the values in '" + Values.Site.Function.Name +
                     "' exceed their total");
    Left -= Value->Count;
    if (Index < MaxValues)
      Values.Top.push_back(*Value);
  }
  Values.IsExact = !Left && !R.isInexact();
  return Error::success();
}

Expected<ValueRecords> ValueRecords::read(const RecordFile &File,
                                          uint64_t MaxValues) {
  ValueRecords All;
  for (const Record &R : File.records()) {
    if (R.Header.Kind != FlowKeepValueRecord &&
        R.Header.Kind != FlowKeepTargetRecord)
      continue;
    Expected<StringRef> Descriptor = R.descriptor();
    if (!Descriptor)
      return Descriptor.takeError();
    if (Error E =
            R.Header.Kind == FlowKeepTargetRecord
                ? readTargets(*Descriptor, All)
                : readSite(R, *Descriptor, MaxValues, All.Sites.emplace_back()))
      return E;
  }
  return All;
}

} // namespace flowkeep
