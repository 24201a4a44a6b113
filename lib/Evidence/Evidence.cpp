/// \file
/// Reads the evidence, and answers from its paths and values.

#include "Evidence/Evidence.h"
#include "Evidence/Tuning.h"
#include "Profile/Measured.h"
#include "ProfileData/Merge.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

AnalysisKey EvidenceAnalysis::Key;

EvidenceAnalysis::Result EvidenceAnalysis::run(Function &F,
                                               FunctionAnalysisManager &) {
  // Loading has reported what is wrong with the files.
  if (auto Unread = std::exchange(Files, {}); !Unread.empty())
    if (std::optional<SummedProfiles> Sum =
            expectedToOptional(sumProfiles(Unread, FlowKeepEdgeRecord));
        Sum && Sum->Index && Evidence::isIn(*Sum->Index))
      Known = expectedToOptional(Evidence::read(*Sum->Index, *F.getParent()))
                  .value_or(nullptr);
  if (Known)
    Known->restore(F);
  return {Known.get()};
}

Evidence *Evidence::of(Function &F, FunctionAnalysisManager &FAM) {
  return InlineContext::of(F) && FAM.isPassRegistered<EvidenceAnalysis>()
             ? FAM.getResult<EvidenceAnalysis>(F).Known
             : nullptr;
}

bool Evidence::isIn(const ProfileIndex &Index) {
  return Index.has(FlowKeepRootRecord) || Index.has(FlowKeepPathRecord) ||
         Index.has(FlowKeepValueRecord);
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

Expected<std::unique_ptr<Evidence>> Evidence::read(Expected<RecordFile> Part) {
  auto All = std::make_unique<Evidence>();
  if (Error E = std::move(Part).moveInto(All->File))
    return E;
  const RecordFile &File = All->File;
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
  All->ReadFunctions.insert_range(All->Contexts.functions());
  if (File.has(FlowKeepRootRecord))
    return All;
  Expected<MeasuredProfile> Edges = MeasuredProfile::read(File);
  if (!Edges)
    return Edges.takeError();
  for (const MeasuredFunction &F : Edges->functions()) {
    uint64_t Id = functionId(F, F.CFG.digest());
    All->ReadFunctions.insert(Id);
    if (F.heat() > 0)
      All->Plain[Id] = asOneContext(F);
  }
  return All;
}

DenseSet<uint64_t> Evidence::findUnread(const Module &M) const {
  DenseSet<uint64_t> Unread;
  auto Add = [&](InlineContext Copy) {
    for (; Copy; Copy = Copy.caller())
      if (!ReadFunctions.contains(Copy.function()))
        Unread.insert(Copy.function());
  };
  for (const Function &F : M) {
    Add(InlineContext::of(F));
    for (const Origin &Call : originsOf(F.getMetadata(InlinedKind)))
      Add(Call.In);
    for (const Instruction &I : instructions(F))
      if (I.hasMetadataOtherThanDebugLoc())
        for (const Origin &Each : originsOf(I))
          Add(Each.In);
  }
  return Unread;
}

Expected<std::unique_ptr<Evidence>> Evidence::read(const ProfileIndex &Index,
                                                   const Module &M) {
  std::vector<StringRef> Names = definedNames(M);
  Expected<std::unique_ptr<Evidence>> Own = read(Index.select(Names));
  if (!Own)
    return Own;
  DenseSet<uint64_t> Unread = (*Own)->findUnread(M);
  if (Unread.empty())
    return Own;
  // At link time, functions have been renamed or inlined away. The index does
  // not know their ids, but the records of root contexts give their names.
  if (!Index.has(FlowKeepRootRecord))
    return read(Index.whole());
  Expected<RecordFile> Roots = Index.selectKind(FlowKeepRootRecord);
  Expected<ContextRecords> Plans =
      Roots ? ContextRecords::read(*Roots) : Roots.takeError();
  if (!Plans)
    return Plans.takeError();
  for (uint64_t Id : Plans->functions())
    if (Unread.contains(Id))
      Names.emplace_back(Plans->callOf(Id).first->Function.Name);
  return read(Index.select(Names));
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
