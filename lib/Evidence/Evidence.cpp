/// \file
/// Reads the evidence, and answers from its paths and values.

#include "Evidence/Evidence.h"
#include "Evidence/Tuning.h"
#include "ProfileData/Merge.h"

using namespace llvm;

namespace flowkeep {

AnalysisKey EvidenceAnalysis::Key;

EvidenceAnalysis::Result EvidenceAnalysis::run(Function &F,
                                               FunctionAnalysisManager &) {
  // Loading has reported what is wrong with the files.
  if (auto Unread = std::exchange(Files, {}); !Unread.empty())
    if (std::optional<SummedProfiles> Sum =
            expectedToOptional(sumProfiles(Unread, FlowKeepEdgeRecord));
        Sum && Evidence::isIn(Sum->File))
      Known = expectedToOptional(Evidence::read(Sum->File)).value_or(nullptr);
  if (Known)
    Known->restore(F);
  return {Known.get()};
}

Evidence *Evidence::of(Function &F, FunctionAnalysisManager &FAM) {
  return InlineContext::of(F) && FAM.isPassRegistered<EvidenceAnalysis>()
             ? FAM.getResult<EvidenceAnalysis>(F).Known
             : nullptr;
}

bool Evidence::isIn(const RecordFile &File) {
  return File.has(FlowKeepRootRecord) || File.has(FlowKeepPathRecord) ||
         File.has(FlowKeepValueRecord);
}

static FunctionContexts asOneContext(const MeasuredFunction &F) {
  FunctionContexts Own;
  Own.setShape(F.CFG);
  FunctionContexts::Tally &Counts = Own.Contexts[{}];
  for (const BlockCounts &B : F.Blocks)
    for (Count Taken : B.Edges)
      Counts.push_back(double(Taken.value()));
  for (const BlockCounts &B : F.Blocks)
    Counts.push_back(double(B.Executions.value()));
  return Own;
}

Expected<std::unique_ptr<Evidence>> Evidence::read(const RecordFile &File) {
  auto All = std::make_unique<Evidence>();
  All->File = File;
  All->HasContexts = File.has(FlowKeepContextRecord);
  if (Error E = ContextRecords::read(File).moveInto(All->Contexts))
    return E;
  if (Error E = PathRecords::read(File).moveInto(All->Paths))
    return E;
  if (Error E = ValueRecords::read(File, MaxValues).moveInto(All->Values))
    return E;
  for (const PathRecord &R : All->Paths.Functions)
    All->PathsByFunction[functionId(R.Plan.Function, R.Plan.CFG.digest())] = &R;
  for (const MeasuredValues &V : All->Values.Sites)
    if (V.Site.Kind == ValueKind::SwitchOperand)
      All->Switches[{functionId(V.Site.Function, V.Site.Digest),
                     V.Site.Block}] = &V;
  if (File.has(FlowKeepRootRecord))
    return All;
  Expected<MeasuredProfile> Edges = MeasuredProfile::read(File);
  if (!Edges)
    return Edges.takeError();
  for (const MeasuredFunction &F : Edges->functions())
    if (F.heat() > 0)
      All->Plain[functionId(F, F.CFG.digest())] = asOneContext(F);
  return All;
}

const FunctionContexts *Evidence::find(uint64_t Function) {
  auto Found = Plain.find(Function);
  return Found != Plain.end() ? &Found->second : Contexts.find(Function);
}

std::optional<double> Evidence::countPaths(InlineContext Copy,
                                           function_ref<bool(Path)> Fits) {
  auto Record = PathsByFunction.find(Copy.function());
  if (Record == PathsByFunction.end())
    return std::nullopt;
  auto [Entry, IsNew] = Decoded.try_emplace(Copy.function());
  if (IsNew) {
    const PathRecord &R = *Record->second;
    FunctionContexts Layout;
    Layout.setShape(R.Plan.CFG);
    NumberedPath Steps;
    for (uint64_t Index : seq(std::min(R.numDistinct(), PathTuning::MaxPaths)))
      if (auto Ran = expectedToOptional(R.at(EntryOrder::ByCount, Index))) {
        R.numbering().decode(Ran->Key, Steps);
        DecodedPath &Own =
            Entry->second.emplace_back(DecodedPath{{}, double(Ran->Count)});
        for (auto [Block, Successor] : zip(Steps.Blocks, Steps.Successors))
          Own.Edges.push_back(Layout.FirstEdge[Block] + Successor);
      }
  }
  double Total = 0;
  for (const DecodedPath &P : Entry->second)
    if (Fits(P.Edges))
      Total += P.Runs;
  return Total;
}

const MeasuredValues *Evidence::operands(const Origin &Edge) {
  const FunctionContexts *Own = Edge.In ? find(Edge.In.function()) : nullptr;
  if (!Own)
    return nullptr;
  auto Found = Switches.find({Edge.In.function(), Own->sourceOf(Edge.Index)});
  return Found == Switches.end() ? nullptr : Found->second;
}

} // namespace flowkeep
