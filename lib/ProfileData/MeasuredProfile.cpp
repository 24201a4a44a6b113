#include "ProfileData/MeasuredProfile.h"
#include "ProfileFormat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace flowkeep {

static Error corrupt(const Twine &Cause) {
  return createStringError("corrupt profile: " + Cause);
}

/// Derives the passages on the spanning tree from those that were counted.
static Expected<MeasuredFunction> expand(CounterPlan Plan, StringRef &Counters,
                                         bool Raced) {
  auto Next = [&] {
    uint64_t Value = support::endian::read64le(Counters.data());
    Counters = Counters.drop_front(8);
    return Value;
  };
  std::vector<Passage> Passages = Plan.passages();
  std::vector<TreeArc> Arcs;
  for (auto [Index, P] : enumerate(Passages))
    Arcs.push_back(Plan.arcOf(P, Plan.Counted[Index] ? Next() : 0));
  size_t NumBlocks = Plan.CFG.Blocks.size();
  if (!completeTree(Arcs, Plan.Counted.flip(),
                    std::vector<Wide>(NumBlocks + 1)))
    return corrupt("the counters of '" + Plan.Name +
                   "' do not decide its edges");

  // A negative count means that counters were lost, or that a signal handler
  // left the function from where no call was.
  bool Trusted = !Raced;
  std::vector<Wide> Inflow(NumBlocks + 1);
  for (auto [P, A] : zip(Passages, Arcs)) {
    Trusted &= A.Value >= 0 || P.Kind == Passage::Leak;
    Inflow[A.To] += std::max<Wide>(A.Value, 0);
  }
  bool Fits = true;
  auto Make = [&](Wide Value) {
    Fits &= Value <= MaxCount;
    auto N = uint64_t(std::max<Wide>(Value, 0));
    return Trusted ? Count::exact(N) : Count::estimated(N);
  };

  MeasuredFunction F{
      std::move(Plan.Name), std::nullopt, std::move(Plan.CFG), {}, {}};
  F.Blocks.resize(NumBlocks);
  for (auto [P, A] : zip(Passages, Arcs)) {
    BlockCounts &B = F.Blocks[P.Block];
    if (P.Kind == Passage::Edge) {
      B.Edges.push_back(Make(A.Value));
    } else if (P.Kind == Passage::Exit) {
      B.Exits = Make(A.Value);
    } else if (P.Kind == Passage::Leak) {
      B.Leaked = Make(A.Value);
      B.Gained = Trusted ? Make(-A.Value) : Count::zero();
    }
  }
  for (auto [Index, B] : enumerate(F.Blocks))
    B.Executions = Make(Inflow[Index + 1]);
  F.Selects.resize(F.CFG.NumSelects);
  for (SelectCounts &S : F.Selects) {
    S.False = Make(Next());
    S.True = Make(Next());
  }
  if (!Fits)
    return corrupt("a count of '" + F.Name + "' does not fit in 64 bits");
  return F;
}

static bool sameUnit(const std::optional<UnitName> &A,
                     const std::optional<UnitName> &B) {
  if (!A || !B)
    return !A && !B;
  return A->Fingerprint == B->Fingerprint && A->SourcePath == B->SourcePath;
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
    To.cancelLeakAndGain();
    for (auto [Edge, Amount] : zip(To.Edges, From.Edges))
      Add(Edge, Amount);
  }
  for (auto [To, From] : zip(Total.Selects, More.Selects)) {
    Add(To.True, From.True);
    Add(To.False, From.False);
  }
  return Fits;
}

Error MeasuredProfile::add(MeasuredFunction New) {
  SmallVector<unsigned, 1> &Namesakes = ByName[New.Name];
  for (unsigned Index : Namesakes) {
    MeasuredFunction &Old = Functions[Index];
    if (sameUnit(Old.Unit, New.Unit) && Old.CFG == New.CFG)
      return accumulate(Old, New) ? Error::success()
                                  : corrupt("a count of '" + New.Name +
                                            "' does not fit in 64 bits");
  }
  Namesakes.push_back(Functions.size());
  Functions.push_back(std::move(New));
  return Error::success();
}

Error MeasuredProfile::addRecord(StringRef DescriptorBytes, StringRef Counters,
                                 bool Raced) {
  Expected<Descriptor> Module = Descriptor::decode(DescriptorBytes);
  if (!Module)
    return corrupt(toString(Module.takeError()));
  for (CounterPlan &Plan : Module->Functions) {
    if (Plan.numCounters() > Counters.size() / 8)
      return corrupt("the counters of '" + Plan.Name + "' are missing");
    bool IsLocal = Plan.IsLocal;
    Expected<MeasuredFunction> F = expand(std::move(Plan), Counters, Raced);
    if (!F)
      return F.takeError();
    if (IsLocal)
      F->Unit = Module->Unit;
    if (Error E = add(std::move(*F)))
      return E;
  }
  return Counters.empty() ? Error::success()
                          : corrupt("a module has spare counters");
}

template <typename T> static bool consumeStruct(StringRef &Bytes, T &Value) {
  static_assert(endianness::native == endianness::little);
  if (Bytes.size() < sizeof(T))
    return false;
  std::memcpy(&Value, Bytes.take_front(sizeof(T)).begin(), sizeof(T));
  Bytes = Bytes.drop_front(sizeof(T));
  return true;
}

Expected<MeasuredProfile> MeasuredProfile::parse(StringRef Bytes) {
  size_t Size = Bytes.size();
  FlowKeepFileHeader Header{};
  if (!consumeStruct(Bytes, Header))
    return createStringError("truncated profile: it ends inside its header");
  if (Header.Version > FlowKeepProfileVersion)
    return createStringError("profile format version " + Twine(Header.Version) +
                             " is newer than this FlowKeep reads (" +
                             Twine(int(FlowKeepProfileVersion)) +
                             "); upgrade FlowKeep");
  if (Size < Header.FileSize)
    return createStringError("truncated profile: it has " + Twine(Size) +
                             " of its " + Twine(Header.FileSize) + " bytes");
  if (Header.Version == 0 || Size != Header.FileSize ||
      Header.Checksum != flowkeepChecksum(Bytes.begin(), Bytes.size() / 8))
    return corrupt("its header does not match its contents");

  MeasuredProfile Profile;
  while (!Bytes.empty()) {
    FlowKeepRecordHeader Record{};
    bool HasHeader = consumeStruct(Bytes, Record);
    size_t DescriptorSize = 8 * size_t(Record.DescriptorWords);
    size_t RecordSize = DescriptorSize + (8 * size_t(Record.NumCounters));
    if (!HasHeader || RecordSize > Bytes.size())
      return corrupt("a record runs past the end of the file");
    if (Record.Kind == FlowKeepEdgeRecord)
      if (Error E = Profile.addRecord(Bytes.take_front(DescriptorSize),
                                      Bytes.slice(DescriptorSize, RecordSize),
                                      Record.Flags & FlowKeepMayHaveRaced))
        return E;
    Bytes = Bytes.drop_front(RecordSize);
  }
  return Profile;
}

/// How surely two names are of one module; zero if nothing suggests it. The
/// same exports count for more than any number of shared path components.
static unsigned likeness(const UnitName &A, const UnitName &B) {
  constexpr unsigned SameExports = 1U << 16;
  auto Left = sys::path::rbegin(A.SourcePath),
       Right = sys::path::rbegin(B.SourcePath);
  unsigned Score = A.Fingerprint == B.Fingerprint ? SameExports : 0;
  for (; Left != sys::path::rend(A.SourcePath) &&
         Right != sys::path::rend(B.SourcePath) && *Left == *Right;
       ++Left, ++Right)
    ++Score;
  return Score;
}

SmallVector<const MeasuredFunction *, 1>
MeasuredProfile::named(StringRef Name) const {
  SmallVector<const MeasuredFunction *, 1> Found;
  for (unsigned Index : ByName.lookup(Name))
    Found.push_back(&Functions[Index]);
  return Found;
}

MeasuredProfile::Match MeasuredProfile::find(StringRef Name,
                                             const UnitName *Unit,
                                             const Shape &CFG) const {
  Match Best{nullptr, Miss::Absent};
  auto Namesakes = named(Name);
  unsigned BestScore = 1;
  for (const MeasuredFunction &F : make_pointee_range(Namesakes)) {
    unsigned Score = !Unit && !F.Unit;
    if (Unit && F.Unit)
      Score = likeness(*Unit, *F.Unit);
    if (Score < BestScore)
      continue;
    if (Score > BestScore || Best.Why == Miss::Absent)
      Best = {nullptr, Miss::Changed};
    BestScore = Score;
    if (F.CFG == CFG)
      Best = Best.Why == Miss::Changed ? Match{&F, Miss::None}
                                       : Match{nullptr, Miss::Ambiguous};
  }
  return Best;
}

} // namespace flowkeep
