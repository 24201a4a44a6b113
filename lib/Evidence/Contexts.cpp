/// \file
/// The counts of an instance are those of the contexts that begin with its
/// chain of calls, less those for which its root has been inlined elsewhere.

#include "Evidence/Evidence.h"
#include "llvm/IR/Function.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

using Chain = FunctionContexts::Chain;

static Chain chainOf(Instance Copy) {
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

const Evidence::Tally &Evidence::whole(Instance Copy) {
  auto [Entry, IsNew] = Wholes.try_emplace(Copy.node());
  Tally &Sum = Entry->second;
  const FunctionContexts *Own = IsNew ? find(Copy.function()) : nullptr;
  if (!Own)
    return Sum;
  Chain Calls = chainOf(Copy);
  for (auto At = Own->Contexts.lower_bound(Calls);
       At != Own->Contexts.end() && startsWith(At->first, Calls); ++At)
    addTo(Sum, At->second, 1);
  if (!Sum.empty() || Calls.empty())
    return Sum;

  // The chain is too long, or memory ran out, or the call never ran. It gets a
  // share of the nearest context, by how often the caller made the call.
  auto Nearest = Own->Contexts.end();
  for (; !Calls.empty() && Nearest == Own->Contexts.end();
       Nearest = Own->Contexts.find(Calls))
    Calls.pop_back();
  if (Nearest != Own->Contexts.end())
    Sum = Nearest->second;
  else
    for (const Tally &Each : make_second_range(Own->Contexts))
      addTo(Sum, Each, 1);
  const FunctionContexts *Caller = find(Copy.caller().function());
  if (Sum.empty() || !Caller || Copy.call() >= Caller->Plan.Calls.size())
    return Sum;
  const Tally &Outer = whole(Copy.caller());
  double Made =
      Outer.empty()
          ? 0
          : Outer[Caller->blockAt(Caller->Plan.Calls[Copy.call()].Block)];
  if (double All = Sum[Own->blockAt(0)]; Made < All)
    for (double &Part : Sum)
      Part *= Made / All;
  return Sum;
}

const Evidence::Tally &Evidence::remainder(Instance Copy) {
  auto Gone = InlinedCalls.find(Copy.root().function());
  if (Gone == InlinedCalls.end())
    return whole(Copy);
  Remainder &Left = Remainders[Copy.node()];
  if (!Left.NumApplied)
    Left.Counts = whole(Copy);
  for (const Origin &Each : drop_begin(Gone->second, Left.NumApplied))
    addTo(Left.Counts, whole(Copy.inlinedBy(Each.In, Each.Index)), -Each.Share);
  Left.NumApplied = Gone->second.size();
  return Left.Counts;
}

double Evidence::noteInlined(Instance Callee, const Origin &Call) {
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
constexpr StringRef InlinedKind = "flowkeep.inlined.by";

void Evidence::store(Function &F) {
  std::vector<Origin> Calls = InlinedCalls[Instance::of(F).function()];
  for (Origin &Call : Calls) {
    Call.IsFirm = Call.Share >= 0;
    Call.Share = std::abs(Call.Share);
  }
  F.setMetadata(InlinedKind, nodeOf(F.getContext(), Calls));
}

void Evidence::restore(const Function &F) {
  Instance Body = Instance::of(F);
  if (!Body || !Restored.insert(Body.node()).second)
    return;
  for (Origin Call : originsOf(F.getMetadata(InlinedKind))) {
    Call.Share *= Call.IsFirm ? 1 : -1;
    if (Call.In)
      InlinedCalls[Body.function()].push_back(Call);
  }
}

std::optional<double> Evidence::entries(Instance Copy) {
  const Tally &Counts = whole(Copy);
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
  const Tally &Counts = remainder(Edge.In);
  if (Counts.empty())
    return std::nullopt;
  double Taken = Edge.EndTrip == Origin::AllTrips
                     ? Counts[Edge.Index]
                     : inFirstTrips(*Own, Counts, Edge.Index, Edge.EndTrip);
  Taken -= inFirstTrips(*Own, Counts, Edge.Index, Edge.FirstTrip);
  return std::clamp(Edge.Share * Taken, 0.0, 1e18);
}

} // namespace flowkeep
