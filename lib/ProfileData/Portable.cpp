#include "ProfileData/Portable.h"
#include "ProfileData/Codec.h"
#include "ProfileData/Merge.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

bool PortableFunction::isExact() const {
  auto IsExact = std::mem_fn(&Count::isExact);
  return all_of(Blocks,
                [&](const BlockCounts &B) {
                  return B.Executions.isExact() && all_of(B.Edges, IsExact);
                }) &&
         all_of(Selects, [](SelectCounts Arms) {
           return Arms.True.isExact() && Arms.False.isExact();
         });
}

static std::vector<TreeArc> flowsOf(const PortableFunction &F,
                                    const CounterPlan &Plan) {
  std::vector<TreeArc> Arcs;
  for (CounterEdge P : Plan.counterEdges()) {
    const BlockCounts &B = F.Blocks[P.Block];
    Count Flow = P.Kind == CounterEdge::Edge ? B.Edges[P.Successor] : B.Exits;
    if (P.Kind == CounterEdge::Entry)
      Flow = B.Executions;
    Arcs.push_back(Plan.arcOf(
        P, P.Kind == CounterEdge::Leak ? 4 * MaxCount : Flow.valueOr(0)));
  }
  return Arcs;
}

std::vector<Wide> PortableFunction::leaks() const {
  std::vector<Wide> Left(Blocks.size() + 1);
  for (TreeArc A :
       flowsOf(*this, {"", false, CFG, BitVector(Blocks.size()), {}})) {
    Left[A.To] += A.Value;
    Left[A.From] -= A.Value;
  }
  Left.erase(Left.begin());
  return Left;
}

static bool fits(const StockLayout &Layout, const Shape &CFG) {
  return all_of(Layout.Counters, [&](ArrayRef<StockLayout::Term> Sum) {
    return all_of(Sum, [&](StockLayout::Term T) {
      return T.Block < CFG.Blocks.size() &&
             (!T.Successor ||
              *T.Successor < CFG.Blocks[T.Block].Successors.size());
    });
  });
}

Expected<PortableProfile> PortableProfile::read(const RecordFile &File) {
  if (!File.has(FlowKeepEdgeRecord) && File.has(FlowKeepLateRecord))
    return createStringError("a late profile cannot be converted");
  // As many as LLVM's profile has room for.
  constexpr unsigned MaxValues = 255;
  PortableProfile Result;
  Expected<MeasuredProfile> Counts = MeasuredProfile::read(File);
  if (Error E =
          Counts ? ValueRecords::read(File, MaxValues).moveInto(Result.Values)
                 : Counts.takeError())
    return E;
  std::map<uint64_t, ModuleBuild> Builds;
  for (const Record &R : File.records()) {
    if (R.Header.Kind != FlowKeepBuildRecord)
      continue;
    Expected<ModuleBuild> Build = ModuleBuild::decode(R);
    if (!Build)
      return Build.takeError();
    Builds.try_emplace(Build->Edges, *Build);
  }

  DenseMap<const MeasuredFunction *, size_t> Positions;
  for (const Record &R : File.records()) {
    if (R.Header.Kind != FlowKeepEdgeRecord)
      continue;
    StringRef Bytes = cantFail(R.descriptor());
    Descriptor Module = cantFail(Descriptor::decode(Bytes));
    auto Build = Builds.find(xxh3_64bits(Bytes));
    for (auto [Index, Plan] : enumerate(Module.Functions)) {
      const MeasuredFunction *F = Counts->exactly(Plan, Module.Unit);
      auto [Position, IsNew] =
          Positions.try_emplace(F, Result.Functions.size());
      if (IsNew)
        Result.Functions.push_back({*F, Module.Unit, {}, std::nullopt});
      PortableFunction &Own = Result.Functions[Position->second];
      if (Build == Builds.end() || Own.Layout)
        continue;
      ArrayRef<StockLayout> Layouts = Build->second.Functions;
      if (Layouts.size() != Module.Functions.size() ||
          !fits(Layouts[Index], Own.CFG))
        return corrupt("LLVM's counters do not fit '" + Own.Name + "'");
      Own.How = Build->second.How;
      Own.Layout = Layouts[Index];
    }
  }
  return Result;
}

/// Adds the counters of \p F to \p Words.
static CounterPlan planFor(const PortableFunction &F,
                           std::vector<uint64_t> &Words) {
  CounterPlan Plan{F.Name, F.Unit.has_value(), F.CFG, {}, {}};
  for (auto [Leak, B] : zip(F.leaks(), F.CFG.Blocks))
    Plan.MayLeak.push_back(Leak || (B.Successors.empty() && !B.Exits));
  std::vector<TreeArc> Arcs = flowsOf(F, Plan);
  Plan.Counted = maxSpanningTree(F.Blocks.size() + 1, Arcs).flip();
  for (unsigned Index : Plan.Counted.set_bits())
    Words.push_back(uint64_t(Arcs[Index].Value));
  for (SelectCounts Arms : F.Selects)
    append_values(Words, Arms.False.valueOr(0), Arms.True.valueOr(0));
  return Plan;
}

static void addRecord(FlowKeepBuffer &Image, uint32_t Kind, uint32_t Flags,
                      StringRef Descriptor, ArrayRef<uint64_t> Data) {
  uint64_t *Room = __flowkeep_add_record(
      &Image, {Kind, Flags, Descriptor.size() / 8, Data.size()},
      Descriptor.begin());
  if (!Room)
    report_bad_alloc_error("cannot make a profile");
  copy(Data, Room);
}

static void addModule(FlowKeepBuffer &Image,
                      ArrayRef<const PortableFunction *> Functions) {
  const PortableFunction &First = *Functions.front();
  Descriptor Module{First.Module, {}};
  ModuleBuild Build{First.Module, First.How, 0, {}};
  std::vector<uint64_t> Words;
  std::vector<FunctionSource> Sources;
  for (const PortableFunction *F : Functions) {
    if (const std::optional<FunctionSource> &Source = F->Source)
      Sources.push_back(*Source);
    Module.Functions.push_back(planFor(*F, Words));
    if (const std::optional<StockLayout> &Layout = F->Layout)
      Build.Functions.push_back(*Layout);
  }
  std::string Encoded = Module.encode();
  Build.Edges = xxh3_64bits(Encoded);
  addRecord(Image, FlowKeepEdgeRecord, First.isExact() ? 0 : FlowKeepInexact,
            Encoded, Words);
  if (First.Layout)
    addRecord(Image, FlowKeepBuildRecord, 0, Build.encode(), {});
  if (Sources.size() == Functions.size())
    addRecord(Image, FlowKeepSourceRecord, 0,
              encodeSources(Build.Edges, Sources), {});
}

static void addValues(FlowKeepBuffer &Image, const ValueRecords &Values) {
  for (const MeasuredValues &Own : Values.Sites) {
    std::vector<uint64_t> Words{Own.Total};
    for (FlowKeepEntry Value : Own.Top)
      append_values(Words, Value.Key, Value.Count);
    Words.resize(1 + (4 * Own.Top.size()));
    addRecord(Image, FlowKeepValueRecord,
              FlowKeepSparse | (Own.IsExact ? 0 : FlowKeepInexact),
              Own.Site.encode(), Words);
  }
  if (!Values.Targets.empty())
    addRecord(Image, FlowKeepTargetRecord, 0,
              encodeTargets(to_vector(make_second_range(Values.Targets))), {});
}

Expected<std::string> PortableProfile::write() const {
  // A record is exact or not as a whole.
  std::map<std::tuple<StringRef, uint64_t, bool, bool>,
           std::vector<const PortableFunction *>>
      Modules;
  for (const PortableFunction &F : Functions) {
    if (F.Layout && !fits(*F.Layout, F.CFG))
      return corrupt("LLVM's counters do not fit '" + F.Name + "'");
    Modules[{F.Module.SourcePath, F.Module.Fingerprint, F.isExact(),
             F.Layout.has_value()}]
        .push_back(&F);
  }
  FlowKeepBuffer Image{};
  scope_exit Free([&] { __flowkeep_free(&Image); });
  for (ArrayRef<const PortableFunction *> Each : make_second_range(Modules))
    addModule(Image, Each);
  addValues(Image, Values);
  return finishImage({Image.Bytes, Image.Size});
}

} // namespace flowkeep
