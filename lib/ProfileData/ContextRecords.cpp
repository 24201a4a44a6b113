#include "ProfileData/ContextRecords.h"
#include "ProfileData/Codec.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

constexpr uint64_t SlotMask = FlowKeepMaxSlots - 1;

uint64_t functionId(const FunctionName &Name, uint64_t ShapeDigest) {
  Encoder Out;
  Name.encode(Out);
  Out.number(ShapeDigest);
  return xxh3_64bits(Out.finish()) & ~uint64_t(UINT32_MAX >> 8);
}

std::string ContextPlan::encode() const {
  Encoder Out;
  Function.encode(Out);
  Counters.encode(Out);
  Out.number(Calls.size());
  for (Call C : Calls) {
    Out.number(C.Block);
    Out.number(C.NumSlots);
  }
  Out.number(Loops.size());
  for (const LoopPlan &L : Loops) {
    Out.number(L.Header);
    for (ArrayRef<unsigned> Edges : {ArrayRef(L.Entries), ArrayRef(L.Exits)}) {
      Out.number(Edges.size());
      for (unsigned Edge : Edges)
        Out.number(Edge);
    }
  }
  return Out.finish();
}

Expected<ContextPlan> ContextPlan::decode(StringRef Bytes) {
  Decoder In(Bytes);
  ContextPlan Plan{FunctionName::decode(In), CounterPlan::decode(In), {}, {}};
  uint64_t LastBlock = Plan.Counters.CFG.Blocks.size() - 1, NumEdges = 0;
  for (const Shape::Block &B : Plan.Counters.CFG.Blocks)
    NumEdges += B.Successors.size();
  for (uint64_t Left = In.number(In.remaining()); Left && In.isSound(); --Left)
    Plan.Calls.push_back(
        {unsigned(In.number(LastBlock)), unsigned(In.number(SlotMask))});
  for (uint64_t Left = In.number(In.remaining()); Left && In.isSound();
       --Left) {
    LoopPlan &L = Plan.Loops.emplace_back();
    L.Header = In.number(LastBlock);
    for (SmallVectorImpl<unsigned> *Edges :
         std::array<SmallVectorImpl<unsigned> *, 2>{&L.Entries, &L.Exits})
      for (uint64_t More = In.number(In.remaining()); More; --More)
        In.require(Edges->emplace_back(In.number(UINT32_MAX)) < NumEdges);
  }
  return In.finish(std::move(Plan));
}

uint64_t ContextPlan::keyOf(StringRef Encoded) {
  return (xxh3_64bits(Encoded) | uint64_t(1) << 63) & ~SlotMask;
}

uint64_t ContextPlan::numSlots() const {
  return sum_of(map_range(Calls, [](Call C) { return uint64_t(C.NumSlots); }));
}

uint64_t ContextPlan::numBins() const {
  return TripBins * sum_of(map_range(Loops, [](const LoopPlan &L) {
           return uint64_t(L.Exits.size());
         }));
}

void FunctionContexts::setShape(const Shape &CFG) {
  FirstEdge = {0};
  for (const Shape::Block &B : CFG.Blocks)
    FirstEdge.push_back(FirstEdge.back() + B.Successors.size());
}

std::vector<LoopExit> FunctionContexts::loopExits() const {
  std::vector<LoopExit> Exits;
  size_t Next = firstBin();
  for (const LoopPlan &L : Plan.Loops)
    for (unsigned Edge : L.Exits) {
      LoopExit &Own =
          Exits.emplace_back(LoopExit{L.Header, sourceOf(Edge), {}});
      for (double &Bin : Own.Bins) {
        for (const Tally &Counts : make_second_range(Contexts))
          Bin += Counts[Next];
        ++Next;
      }
    }
  return Exits;
}

Expected<ContextRecords> ContextRecords::read(const RecordFile &File) {
  ContextRecords All;
  All.IsWhole = File.isWhole();
  // Records are sorted by kind, so plans come before their contexts.
  for (const Record &R : File.records()) {
    bool IsRoot = R.Header.Kind == FlowKeepRootRecord;
    if (!IsRoot && R.Header.Kind != FlowKeepContextRecord)
      continue;
    if (Error E = R.checkAll())
      return E;
    StringRef Descriptor = cantFail(R.descriptor()), Calls;
    uint64_t Key = 0;
    if (IsRoot) {
      Expected<ContextPlan> Plan = ContextPlan::decode(Descriptor);
      if (!Plan)
        return Plan.takeError();
      Key = ContextPlan::keyOf(Descriptor);
      Form New{functionId(Plan->Function, Plan->Counters.CFG.digest()),
               std::move(*Plan),
               {0},
               {}};
      for (ContextPlan::Call C : New.Plan.Calls)
        New.FirstSlot.push_back(New.FirstSlot.back() + C.NumSlots);
      if (uint64_t Id = New.Function;
          All.Forms.emplace(Key, std::move(New)).second)
        All.KeysByFunction.emplace(Id, Key);
    } else if (!Descriptor.empty()) {
      Key = support::endian::read64le(Descriptor.data());
      Calls = Descriptor.drop_front(8);
    }
    auto Own = All.Forms.find(Key);
    if (Own == All.Forms.end())
      return corrupt("a context does not fit its function");
    if (Error E =
            R.unpack(Own->second.Plan.numCounters())
                .moveInto(Own->second.Nodes.emplace_back(Calls, 0).second))
      return E;
  }
  return All;
}

std::vector<uint64_t> ContextRecords::functions() const {
  std::vector<uint64_t> Ids;
  append_range(Ids, make_first_range(KeysByFunction));
  Ids.erase(unique(Ids), Ids.end());
  return Ids;
}

std::pair<const ContextPlan *, unsigned>
ContextRecords::callOf(uint64_t Id) const {
  auto Found = std::prev(KeysByFunction.upper_bound(Id));
  return {&Forms.at(Found->second).Plan, Id - Found->first};
}

/// It ends before a caller that counted nothing, and so has no plan.
FunctionContexts::Chain ContextRecords::chainOf(StringRef Calls) const {
  FunctionContexts::Chain Chain;
  for (; !Calls.empty(); Calls = Calls.drop_front(8)) {
    uint64_t Word = support::endian::read64le(Calls.data());
    auto Caller = Forms.find(Word & ~SlotMask);
    if (Word && Caller == Forms.end() && !IsWhole)
      Chain.push_back(FunctionContexts::Elsewhere);
    if (Caller == Forms.end() ||
        (Word & SlotMask) >= Caller->second.FirstSlot.back())
      break;
    ArrayRef<uint64_t> FirstSlot = Caller->second.FirstSlot;
    Chain.push_back(callId(Caller->second.Function,
                           upper_bound(FirstSlot, Word & SlotMask) -
                               FirstSlot.begin() - 1));
  }
  return Chain;
}

static void addNode(const CounterPlan &Plan, ArrayRef<CounterEdge> CounterEdges,
                    ArrayRef<uint64_t> Counters, const FunctionContexts &Layout,
                    FunctionContexts::Tally &Sum) {
  auto Next = [&] { return Counters.consume_front(); };
  std::vector<TreeArc> Arcs;
  for (auto [Index, P] : enumerate(CounterEdges))
    Arcs.push_back(Plan.arcOf(P, Plan.Counted[Index] ? Next() : 0));
  if (!completeTree(Arcs, BitVector(Plan.Counted).flip(),
                    std::vector<Wide>(Plan.CFG.Blocks.size() + 1)))
    return;
  for (auto [P, A] : zip(CounterEdges, Arcs)) {
    auto Flow = double(std::max<Wide>(A.Value, 0));
    if (P.Kind == CounterEdge::Edge)
      Sum[Layout.FirstEdge[P.Block] + P.Successor] += Flow;
    if (A.To)
      Sum[Layout.blockAt(A.To - 1)] += Flow;
  }
  if (Counters.size() == Sum.size() - Layout.firstBin())
    for (double &Bin : drop_begin(Sum, Layout.firstBin()))
      Bin += double(Next());
}

const FunctionContexts *ContextRecords::find(uint64_t Function) {
  auto Keys =
      make_second_range(make_range(KeysByFunction.equal_range(Function)));
  if (Keys.empty())
    return nullptr;
  auto [Entry, IsNew] = Expanded.try_emplace(Function);
  FunctionContexts &Own = Entry->second;
  if (!IsNew)
    return &Own;
  Own.Plan = Forms
                 .at(*max_element(Keys,
                                  [&](uint64_t A, uint64_t B) {
                                    return Forms.at(A).Plan.numBins() <
                                           Forms.at(B).Plan.numBins();
                                  }))
                 .Plan;
  Own.setShape(Own.Plan.Counters.CFG);
  for (uint64_t Key : Keys) {
    const Form &Each = Forms.at(Key);
    if (!(Each.Plan.Counters.CFG == Own.Plan.Counters.CFG))
      continue;
    std::map<FunctionContexts::Chain, std::vector<uint64_t>> Sums;
    for (const auto &[Calls, Counters] : Each.Nodes) {
      if (Counters.empty())
        continue;
      std::vector<uint64_t> &Sum =
          Sums.try_emplace(chainOf(Calls), Each.Plan.numCounters())
              .first->second;
      for (auto [Index, Count] : Counters)
        Sum[Index] = SaturatingAdd(Sum[Index], Count);
    }
    std::vector<CounterEdge> CounterEdges = Each.Plan.Counters.counterEdges();
    for (const auto &[Calls, Counters] : Sums)
      addNode(
          Each.Plan.Counters, CounterEdges, Counters, Own,
          Own.Contexts.try_emplace(Calls, Own.firstBin() + Own.Plan.numBins())
              .first->second);
  }
  return &Own;
}

} // namespace flowkeep
