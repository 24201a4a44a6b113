#include "ProfileData/StockExport.h"
#include "llvm/ProfileData/InstrProfWriter.h"

using namespace llvm;

namespace flowkeep {

std::string stockNameOf(const FunctionName &Function) {
  StringRef Name = Function.Name;
  // This asks for a name to be left as it is.
  Name.consume_front("\1");
  return (Function.Unit ? Function.Unit->SourcePath + ";" : "") + Name.str();
}

static std::vector<uint64_t> countersOf(const PortableFunction &F,
                                        const StockLayout &Layout) {
  std::vector<uint64_t> Counters;
  for (ArrayRef<StockLayout::Term> Sum : Layout.Counters) {
    uint64_t &Total = Counters.emplace_back();
    for (auto [Block, Successor] : Sum)
      Total =
          SaturatingAdd(Total, (Successor ? F.Blocks[Block].Edges[*Successor]
                                          : F.Blocks[Block].Executions)
                                   .valueOr(0));
  }
  for (SelectCounts Arms : F.Selects)
    Counters.push_back(Arms.True.valueOr(0));
  return Counters;
}

static void addSites(InstrProfRecord &Record, const ValueRecords &All,
                     ArrayRef<const MeasuredValues *> Own, ValueKind Kind,
                     ArrayRef<StockLayout::Site> Sites) {
  bool IsCall = Kind == ValueKind::CallTarget;
  uint32_t StockKind = IsCall ? IPVK_IndirectCallTarget : IPVK_MemOPSize;
  std::map<std::pair<unsigned, unsigned>, std::vector<InstrProfValueData>> Data;
  for (const MeasuredValues *Values : Own) {
    if (Values->Site.Kind != Kind)
      continue;
    // One site may have several records, if its line has moved.
    auto [Site, IsNew] =
        Data.try_emplace({Values->Site.Block, Values->Site.Ordinal});
    for (auto [Key, Runs] :
         IsNew ? ArrayRef(Values->Top) : ArrayRef<FlowKeepEntry>())
      if (!IsCall)
        Site->second.push_back({Key, Runs});
      else if (auto Target = All.Targets.find(Key); Target != All.Targets.end())
        Site->second.push_back({MD5Hash(stockNameOf(Target->second)), Runs});
  }
  Record.reserveSites(StockKind, Sites.size());
  for (auto [Index, Site] : enumerate(Sites))
    Record.addValueData(StockKind, Index, Data[{Site.Block, Site.Ordinal}],
                        /*SymTab=*/nullptr);
}

Expected<std::string> writeStockProfile(const PortableProfile &Profile) {
  StringMap<SmallVector<const MeasuredValues *>> ByName;
  for (const MeasuredValues &Values : Profile.Values.Sites)
    ByName[Values.Site.Function.Name].push_back(&Values);

  InstrProfWriter Writer;
  cantFail(Writer.mergeProfileKind(InstrProfKind::IRInstrumentation));
  Error Failure = Error::success();
  for (const PortableFunction &F : Profile.Functions) {
    if (!F.Layout) {
      consumeError(std::move(Failure));
      return createStringError("it does not say where LLVM would count in '" +
                               F.Name + "'");
    }
    const StockLayout &Layout = *F.Layout;
    std::string Name = stockNameOf(
        {F.Name, Layout.IsLocal ? std::optional(F.Module) : std::nullopt});
    NamedInstrProfRecord Record(Name, Layout.Hash, countersOf(F, Layout));
    SmallVector<const MeasuredValues *> Own = ByName.lookup(F.Name);
    erase_if(Own, [&, Digest = F.CFG.digest()](const MeasuredValues *Values) {
      return Values->Site.Digest != Digest ||
             !(Values->Site.Function.Unit == F.Unit);
    });
    for (ValueKind Kind : {ValueKind::CallTarget, ValueKind::MemorySize})
      addSites(Record, Profile.Values, Own, Kind, Layout.Sites[size_t(Kind)]);
    Writer.addRecord(std::move(Record), [&](Error E) {
      Failure = joinErrors(std::move(Failure), std::move(E));
    });
  }
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  if (Error E = Failure ? std::move(Failure) : Writer.write(OS))
    return E;
  return Bytes;
}

} // namespace flowkeep
