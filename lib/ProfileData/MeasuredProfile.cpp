#include "ProfileData/MeasuredProfile.h"
#include "ProfileData/Codec.h"
#include "ProfileData/PathRecords.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace flowkeep {

double MeasuredFunction::heat() const {
  double Heat = 0;
  for (const BlockCounts &B : Blocks)
    Heat += double(B.Executions.value());
  return Heat;
}

static std::vector<TreeArc> emptyArcs(const CounterPlan &Plan) {
  std::vector<TreeArc> Arcs;
  for (CounterEdge P : Plan.counterEdges())
    Arcs.push_back(Plan.arcOf(P, 0));
  return Arcs;
}

/// \p Arcs hold the flow of each counter edge, and \p Selects two words for
/// each.
static Expected<MeasuredFunction> fromCounterEdges(CounterPlan Plan,
                                                   ArrayRef<TreeArc> Arcs,
                                                   ArrayRef<uint64_t> Selects,
                                                   bool Raced) {
  std::vector<CounterEdge> CounterEdges = Plan.counterEdges();
  size_t NumBlocks = Plan.CFG.Blocks.size();
  // A negative count means that counters were lost, or that a signal handler
  // left the function from where no call was.
  bool Trusted = !Raced;
  std::vector<Wide> Inflow(NumBlocks + 1);
  for (auto [P, A] : zip(CounterEdges, Arcs)) {
    Trusted &= A.Value >= 0 || P.Kind == CounterEdge::Leak;
    Inflow[A.To] += std::max<Wide>(A.Value, 0);
  }
  bool Fits = true;
  auto Make = [&](Wide Value) {
    Fits &= Value <= MaxCount;
    auto N = uint64_t(std::max<Wide>(Value, 0));
    return Trusted ? Count::exact(N) : Count::estimated(N);
  };

  MeasuredFunction F{
      {std::move(Plan.Name), std::nullopt}, std::move(Plan.CFG), {}, {}};
  F.Blocks.resize(NumBlocks);
  for (auto [P, A] : zip(CounterEdges, Arcs)) {
    BlockCounts &B = F.Blocks[P.Block];
    if (P.Kind == CounterEdge::Edge) {
      B.Edges.push_back(Make(A.Value));
    } else if (P.Kind == CounterEdge::Exit) {
      B.Exits = Make(A.Value);
    } else if (P.Kind == CounterEdge::Leak) {
      B.Leaked = Make(A.Value);
      B.Gained = Trusted ? Make(-A.Value) : Count::zero();
    }
  }
  for (auto [Index, B] : enumerate(F.Blocks))
    B.Executions = Make(Inflow[Index + 1]);
  for (; !Selects.empty(); Selects = Selects.drop_front(2))
    F.Selects.push_back({Make(Selects[1]), Make(Selects[0])});
  if (!Fits)
    return corrupt("a count of '" + F.Name + "' does not fit in 64 bits");
  return F;
}

/// Derives the counter edges on the spanning tree from those that were counted.
static Expected<MeasuredFunction> expand(CounterPlan Plan, StringRef Counters,
                                         bool Raced) {
  auto Next = [&] {
    uint64_t Value = support::endian::read64le(Counters.data());
    Counters = Counters.drop_front(8);
    return Value;
  };
  std::vector<TreeArc> Arcs = emptyArcs(Plan);
  for (unsigned Index : Plan.Counted.set_bits())
    Arcs[Index].Value = Next();
  if (Plan.Counted.any() &&
      !completeTree(Arcs, BitVector(Plan.Counted).flip(),
                    std::vector<Wide>(Plan.CFG.Blocks.size() + 1)))
    return corrupt("the counters of '" + Plan.Name +
                   "' do not decide its edges");
  std::vector<uint64_t> Selects(2 * size_t(Plan.CFG.NumSelects));
  std::generate(Selects.begin(), Selects.end(), Next);
  return fromCounterEdges(std::move(Plan), Arcs, Selects, Raced);
}

static void cancelLeakAndGain(BlockCounts &B) {
  Count Both = B.Leaked.valueOr(0) < B.Gained.valueOr(0) ? B.Leaked : B.Gained;
  if (Both.valueOr(0) == 0)
    return;
  B.Leaked = B.Leaked.minus(Both).value_or(Count::unknown());
  B.Gained = B.Gained.minus(Both).value_or(Count::unknown());
}

static bool accumulate(MeasuredFunction &Total, const MeasuredFunction &More) {
  bool Fits = true;
  auto Add = [&](Count &To, Count Amount) {
    std::optional<Count> Sum = To.plus(Amount);
    Fits &= Sum.has_value();
    To = Sum.value_or(Count::unknown());
  };
  for (auto [To, From] : zip(Total.Blocks, More.Blocks)) {
    Add(To.Executions, From.Executions);
    Add(To.Exits, From.Exits);
    Add(To.Leaked, From.Leaked);
    Add(To.Gained, From.Gained);
    cancelLeakAndGain(To);
    for (auto [Edge, Amount] : zip(To.Edges, From.Edges))
      Add(Edge, Amount);
  }
  for (auto [To, From] : zip(Total.Selects, More.Selects)) {
    Add(To.True, From.True);
    Add(To.False, From.False);
  }
  return Fits;
}

Expected<unsigned> MeasuredProfile::add(MeasuredFunction New) {
  SmallVector<unsigned, 1> &Namesakes = ByName[New.Name];
  for (unsigned Index : Namesakes) {
    MeasuredFunction &Old = Functions[Index];
    if (!(Old.Unit == New.Unit && Old.CFG == New.CFG))
      continue;
    if (!accumulate(Old, New))
      return corrupt("a count of '" + New.Name + "' does not fit in 64 bits");
    return Index;
  }
  Namesakes.push_back(Functions.size());
  Functions.push_back(std::move(New));
  return Namesakes.back();
}

/// One build may compile a file in two ways, but then its exports differ.
void MeasuredProfile::demoteOtherBuilds() {
  for (ArrayRef<Sighting> All : make_second_range(Sightings))
    for (const Sighting &Own : All) {
      MeasuredFunction &F = Functions[Own.Function];
      F.HasOtherBuild |= any_of(All, [&](const Sighting &Other) {
        return !Own.Code.agreesWith(Other.Code) &&
               (Own.Fingerprint == Other.Fingerprint ||
                (!F.Unit && !Functions[Other.Function].Unit));
      });
    }
  Sightings.clear();
  for (MeasuredFunction &F : Functions) {
    if (!F.HasOtherBuild)
      continue;
    for (BlockCounts &B : F.Blocks)
      B.forEach([](Count &C) { C = C.demoted(); });
    for (SelectCounts &Arms : F.Selects)
      Arms = {Arms.True.demoted(), Arms.False.demoted()};
  }
}

Error MeasuredProfile::addEdges(const Record &R, const UnitName &Unit,
                                CounterPlan Plan, uint64_t FirstCounter) {
  if (FirstCounter + Plan.numCounters() > R.Header.DataWords)
    return corrupt("the counters of '" + Plan.Name + "' are missing");
  Expected<StringRef> Counters = R.counters(FirstCounter, Plan.numCounters());
  if (!Counters)
    return Counters.takeError();
  bool IsLocal = Plan.IsLocal, FollowsFromPaths = Plan.Counted.none();
  Expected<MeasuredFunction> F =
      expand(std::move(Plan), *Counters, R.isInexact());
  if (!F)
    return F.takeError();
  if (IsLocal)
    F->Unit = Unit;
  bool MayHaveRun = FollowsFromPaths || F->heat() > 0;
  CodeHash Code(F->CFG);
  Expected<unsigned> Index = add(std::move(*F));
  if (Index && MayHaveRun)
    Sightings[Unit.SourcePath + '\0' + Functions[*Index].Name].push_back(
        {*Index, Unit.Fingerprint, Code});
  return Index.takeError();
}

Error MeasuredProfile::addEdges(const Record &R) {
  Expected<Descriptor> Module = Descriptor::decode(cantFail(R.descriptor()));
  if (!Module)
    return Module.takeError();
  uint64_t Next = 0;
  for (CounterPlan &Plan : Module->Functions) {
    uint64_t First = std::exchange(Next, Next + Plan.numCounters());
    if (Error E = addEdges(R, Module->Unit, std::move(Plan), First))
      return E;
  }
  return Next == R.Header.DataWords ? Error::success()
                                    : corrupt("a module has spare counters");
}

Expected<UnitName> readUnitName(const Record &Module) {
  // No number is longer.
  constexpr uint64_t NumberSize = 10;
  uint64_t Size = 8 * Module.Header.DescriptorWords;
  Expected<StringRef> Start = Module.descriptor(0, std::min(Size, NumberSize));
  if (!Start)
    return Start.takeError();
  Decoder Length(*Start);
  Expected<uint64_t> PathSize = Length.finish(Length.number(Size));
  Start =
      PathSize
          ? Module.descriptor(0, std::min(Size, *PathSize + (2 * NumberSize)))
          : PathSize.takeError();
  if (!Start)
    return Start.takeError();
  Decoder In(*Start);
  UnitName Unit{In.text(), In.number()};
  return In.finish(std::move(Unit));
}

Error MeasuredProfile::addEdges(const RecordFile::Excerpt &Part) {
  Expected<StringRef> Bytes = Part.Module.descriptor(Part.Place.DescriptorStart,
                                                     Part.Place.DescriptorEnd);
  if (!Bytes)
    return Bytes.takeError();
  Decoder In(*Bytes);
  Expected<CounterPlan> Plan = In.finish(CounterPlan::decode(In));
  if (!Plan)
    return Plan.takeError();
  Expected<UnitName> Unit = readUnitName(Part.Module);
  if (!Unit)
    return Unit.takeError();
  return addEdges(Part.Module, *Unit, std::move(*Plan),
                  Part.Place.FirstCounter);
}

Error MeasuredProfile::addPaths(const Record &R) {
  Expected<PathRecord> Paths = PathRecord::read(R);
  if (!Paths || !Paths->Plan.GivesEdges)
    return Paths.takeError();
  const Shape &CFG = Paths->Plan.CFG;
  if (CFG.NumSelects > File.bytes().size())
    return corrupt("the counters of '" + Paths->Plan.Function.Name +
                   "' are missing");
  CounterPlan Plan{
      Paths->Plan.Function.Name, false, CFG, BitVector(CFG.Blocks.size()), {}};
  std::vector<TreeArc> Arcs = emptyArcs(Plan);
  // A block's edges, or else its exit, start here.
  std::vector<unsigned> FirstArc{1};
  for (const Shape::Block &B : CFG.Blocks)
    FirstArc.push_back(FirstArc.back() + B.Successors.size() + B.Exits);

  Wide Lost = Paths->Total;
  NumberedPath Path;
  for (uint64_t Index = 0; Index != Paths->numDistinct(); ++Index) {
    Expected<FlowKeepEntry> Ran = Paths->at(EntryOrder::ByKey, Index);
    if (!Ran)
      return Ran.takeError();
    Paths->numbering().decode(Ran->Key, Path);
    if (Path.Blocks.front() == 0)
      Arcs.front().Value += Ran->Count;
    if (CFG.Blocks[Path.Blocks.back()].Exits)
      Path.Successors.push_back(0);
    for (auto [Block, Successor] : zip(Path.Blocks, Path.Successors))
      Arcs[FirstArc[Block] + Successor].Value += Ran->Count;
    Lost -= Ran->Count;
  }
  Expected<MeasuredFunction> F = fromCounterEdges(
      std::move(Plan), Arcs, std::vector<uint64_t>(2 * size_t(CFG.NumSelects)),
      R.isInexact() || Lost);
  if (!F)
    return F.takeError();
  F->Unit = Paths->Plan.Function.Unit;
  return add(std::move(*F)).takeError();
}

Expected<MeasuredProfile> MeasuredProfile::read(RecordFile File, bool Late) {
  Late |= !File.has(FlowKeepEdgeRecord);
  MeasuredProfile Profile;
  Profile.File = std::move(File);
  unsigned Kind = Late ? FlowKeepLateRecord : FlowKeepEdgeRecord;
  for (const RecordFile::Excerpt &Part : Profile.File.excerpts())
    if (Part.Module.Header.Kind == Kind)
      if (Error E = Profile.addEdges(Part))
        return E;
  for (const Record &R : Profile.File.records()) {
    Error E = R.checkAll();
    if (!E && R.Header.Kind == Kind)
      E = Profile.addEdges(R);
    else if (!E && !Late && R.Header.Kind == FlowKeepPathRecord)
      E = Profile.addPaths(R);
    if (E)
      return E;
  }
  Profile.demoteOtherBuilds();
  return Profile;
}

SmallVector<const MeasuredFunction *, 1>
MeasuredProfile::named(StringRef Name) const {
  SmallVector<const MeasuredFunction *, 1> Found;
  for (unsigned Index : ByName.lookup(Name))
    Found.push_back(&Functions[Index]);
  return Found;
}

const MeasuredFunction *MeasuredProfile::exactly(const CounterPlan &Plan,
                                                 const UnitName &Unit) const {
  for (const MeasuredFunction *F : named(Plan.Name))
    if (F->Unit == (Plan.IsLocal ? std::optional(Unit) : std::nullopt) &&
        F->CFG == Plan.CFG)
      return F;
  return nullptr;
}

MeasuredProfile::Match MeasuredProfile::find(FunctionName Wanted,
                                             const Shape &CFG) const {
  if (auto Old = OldNames.find(Wanted.Name); Old != OldNames.end())
    Wanted.Name = Old->second;
  Match Best{nullptr, Miss::Absent};
  unsigned BestScore = 1;
  for (const MeasuredFunction *F : named(Wanted.Name)) {
    unsigned Score = Wanted.likeness(*F);
    if (Score < BestScore)
      continue;
    if (Score > BestScore || Best.Why == Miss::Absent ||
        (Best.Why == Miss::Changed && F->heat() > Best.Function->heat()))
      Best = {F, Miss::Changed};
    BestScore = Score;
    if (F->CFG == CFG)
      Best = Best.Why == Miss::Changed ? Match{F, Miss::None}
                                       : Match{nullptr, Miss::Ambiguous};
  }
  return Best;
}

} // namespace flowkeep
