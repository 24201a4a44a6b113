/// \file
/// The counts of an inline context are those of the contexts that begin with
/// its chain of calls, less those for which its root has been inlined
/// elsewhere.

#include "Evidence/Evidence.h"
#include "llvm/IR/Function.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

using Chain = FunctionContexts::Chain;

static Chain chainOf(InlineContext Copy) {
  Chain Calls;
  for (; Copy.caller(); Copy = Copy.caller())
    Calls.push_back(callId(Copy.caller().function(), Copy.call()));
  return Calls;
}

static bool startsWith(ArrayRef<uint64_t> Calls, ArrayRef<uint64_t> Start) {
  return Calls.take_front(Start.size()) == Start;
}

static void addTo(std::vector<double> &Sum, ArrayRef<double> More,
                  double Times) {
  Sum.resize(std::max(Sum.size(), More.size()));
  for (auto [Total, Part] : zip(Sum, More))
    Total += Times * Part;
}

const Evidence::Sum &Evidence::whole(InlineContext Copy) {
  auto [Entry, IsNew] = Wholes.try_emplace(Copy.node());
  Tally &Counts = Entry->second.Counts;
  const FunctionContexts *Own = IsNew ? find(Copy.function()) : nullptr;
  if (!Own)
    return Entry->second;
  auto AddAllUnder = [&](ArrayRef<uint64_t> Calls) {
    for (auto At = Own->Contexts.lower_bound(Chain(Calls));
         At != Own->Contexts.end() && startsWith(At->first, Calls); ++At)
      addTo(Counts, At->second, 1);
  };
  Chain Calls = chainOf(Copy);
  Calls.truncate(std::min<size_t>(Calls.size(), FlowKeepContextDepth));
  AddAllUnder(Calls);
  if (!Copy.caller()) {
    Entry->second.IsExact = HasContexts;
    return Entry->second;
  }

  // Memory ran out, or a recursion closed, or the call never ran. The copy gets
  // a share of the nearest context, by how often the caller made the call.
  bool HasOwn = !Counts.empty(), HoldsEveryCall = HasOwn;
  while (Counts.empty() && !Calls.empty()) {
    Calls.pop_back();
    if (auto Nearest = Own->Contexts.find(Calls);
        Nearest != Own->Contexts.end())
      Counts = Nearest->second;
  }
  if (Counts.empty())
    AddAllUnder({});
  HoldsEveryCall |= Own->Contexts.size() == 1;
  const FunctionContexts *Caller = find(Copy.caller().function());
  if (Counts.empty() || !Caller || Copy.call() >= Caller->Plan.Calls.size())
    return Entry->second;
  const Sum &Outer = whole(Copy.caller());
  double All = Counts[Own->blockAt(0)],
         Made = Outer.Counts.empty()
                    ? 0
                    : Outer.Counts[Caller->blockAt(
                          Caller->Plan.Calls[Copy.call()].Block)];
  if (Made < All && (!HasOwn || chainOf(Copy).size() > FlowKeepContextDepth))
    for (double &Part : Counts)
      Part *= Made / All;
  Entry->second.IsExact = Outer.IsExact && ((HoldsEveryCall && Made == All) ||
                                            (!HasOwn && Made == 0));
  return Entry->second;
}

const Evidence::Sum &Evidence::remainder(InlineContext Copy) {
  auto Gone = InlinedCalls.find(Copy.root().function());
  if (Gone == InlinedCalls.end())
    return whole(Copy);
  Remainder &Left = Remainders[Copy.node()];
  if (!Left.NumApplied)
    static_cast<Sum &>(Left) = whole(Copy);
  for (const Origin &Each : drop_begin(Gone->second, Left.NumApplied)) {
    const Sum &Part = whole(Copy.inlinedBy(Each.In, Each.Index));
    addTo(Left.Counts, Part.Counts, -Each.Share);
    Left.IsExact &= Part.IsExact && Each.IsExact;
  }
  Left.NumApplied = Gone->second.size();
  return Left;
}

/// Sums of doubles are exact below this.
constexpr double ExactBelow = 0x1p50;

static Count exactAt(ArrayRef<double> Counts, size_t Index) {
  return Index < Counts.size() && Counts[Index] >= 0 &&
                 Counts[Index] < ExactBelow
             ? Count::exact(uint64_t(Counts[Index]))
             : Count::unknown();
}

bool Evidence::isExact(const Origin &Edge) {
  return Edge.IsExact && count(Edge) && remainder(Edge.In).IsExact &&
         exactAt(remainder(Edge.In).Counts, Edge.Index).isExact();
}

Count Evidence::exactCalls(const Origin &Call) {
  const FunctionContexts *Own = Call.In ? find(Call.In.function()) : nullptr;
  return Own && Call.Index < Own->Plan.Calls.size() &&
                 remainder(Call.In).IsExact
             ? exactAt(remainder(Call.In).Counts,
                       Own->blockAt(Own->Plan.Calls[Call.Index].Block))
             : Count::unknown();
}

Count Evidence::exactEntries(InlineContext Body) {
  const FunctionContexts *Own = find(Body.function());
  return Own && remainder(Body).IsExact
             ? exactAt(remainder(Body).Counts, Own->blockAt(0))
             : Count::unknown();
}

double Evidence::noteInlined(InlineContext Callee, const Origin &Call) {
  // In a cycle of calls the caller may have been inlined already. Its copies
  // keep their own copies of this call.
  SmallVector<Origin> Parts{Call};
  for (const Origin &Earlier : InlinedCalls[Call.In.root().function()])
    Parts.push_back({Call.In.inlinedBy(Earlier.In, Earlier.Index), Call.Index,
                     0, Origin::AllTrips, -Call.Share * Earlier.Share});
  double Total = 0;
  for (const Origin &Part : Parts)
    if (double Calls =
            Part.Share *
            entries(Callee.inlinedBy(Part.In, Part.Index)).value_or(0);
        std::abs(Calls) >= 0.5) {
      InlinedCalls[Callee.function()].push_back(Part);
      Total += Calls;
    }
  return std::max(Total, 0.0);
}

// A call that is given back is stored as one that is not firm.
void Evidence::store(Function &F) {
  std::vector<Origin> Calls = InlinedCalls[InlineContext::of(F).function()];
  for (Origin &Call : Calls) {
    Call.IsFirm = Call.Share >= 0;
    Call.Share = std::abs(Call.Share);
  }
  F.setMetadata(InlinedKind, nodeOf(F.getContext(), Calls));
}

void Evidence::restore(const Function &F) {
  InlineContext Body = InlineContext::of(F);
  if (!Body || !Restored.insert(Body.node()).second)
    return;
  for (Origin Call : originsOf(F.getMetadata(InlinedKind))) {
    Call.Share *= Call.IsFirm ? 1 : -1;
    if (Call.In)
      InlinedCalls[Body.function()].push_back(Call);
  }
}

std::optional<double> Evidence::entries(InlineContext Copy) {
  const Tally &Counts = whole(Copy).Counts;
  return Counts.empty()
             ? std::nullopt
             : std::optional(Counts[find(Copy.function())->blockAt(0)]);
}

std::optional<double> Evidence::wholeCount(const Origin &Edge) {
  const FunctionContexts *Own = Edge.In ? find(Edge.In.function()) : nullptr;
  if (!Own || Edge.Index >= Own->FirstEdge.back())
    return std::nullopt;
  double Total = 0;
  for (const Tally &Each : make_second_range(Own->Contexts))
    Total += Each[Edge.Index];
  return Total;
}

std::optional<double> Evidence::count(const Origin &Edge) {
  const FunctionContexts *Own = Edge.In ? find(Edge.In.function()) : nullptr;
  if (!Own || Edge.Index >= Own->FirstEdge.back())
    return std::nullopt;
  const Tally &Counts = remainder(Edge.In).Counts;
  if (Counts.empty())
    return std::nullopt;
  double Taken = Edge.EndTrip == Origin::AllTrips
                     ? Counts[Edge.Index]
                     : inFirstTrips(*Own, Counts, Edge.Index, Edge.EndTrip);
  Taken -= inFirstTrips(*Own, Counts, Edge.Index, Edge.FirstTrip);
  return std::clamp(Edge.Share * Taken, 0.0, 1e18);
}

} // namespace flowkeep
