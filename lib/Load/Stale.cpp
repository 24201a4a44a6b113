/// \file
/// Carries counts over to a function that was edited after it was measured.

#include "Load/Sources.h"
#include "Profile/Leaks.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "ProfileData/Matching.h"

using namespace llvm;

namespace flowkeep {

/// An edge goes by its target, so an inverted branch is no obstacle. One to a
/// new block takes the old edge in its place, if that is left over.
static void carryEdges(const Shape::Block &Old, const BlockCounts &Was,
                       const Shape::Block &New, const BlockMatch &Match,
                       BlockCounts &Is) {
  DenseMap<unsigned, SmallVector<unsigned, 1>> WaysTo;
  for (unsigned Successor : reverse(seq(Old.Successors.size())))
    WaysTo[Old.Successors[Successor]].push_back(Successor);
  BitVector Used(Old.Successors.size());
  for (auto [Target, Taken] : zip(New.Successors, Is.Edges))
    if (std::optional<unsigned> Before = Match[Target];
        Before && !WaysTo[*Before].empty()) {
      unsigned Successor = WaysTo[*Before].pop_back_val();
      Taken = Count::exact(Was.Edges[Successor].value());
      Used.set(Successor);
    }
  if (Old.Successors.size() == New.Successors.size() && Is.Edges.size() > 1)
    for (auto [Successor, Taken] : enumerate(Is.Edges))
      if (!Taken.isKnown() && !Used[Successor])
        Taken = Count::exact(Was.Edges[Successor].value());
}

std::optional<BlockMatch> carryOver(const MeasuredFunction &Old,
                                    FunctionProfile &P,
                                    const SolverOptions &Options) {
  Function &F = P.function();
  Shape New = shapeWithSignatures(F);
  BlockMatch Match = matchBlocks(Old.CFG, New);
  size_t NumAlike = count_if(enumerate(Match), [&](auto Pair) {
    return Pair.value() && Old.CFG.Signatures[*Pair.value()].Test ==
                               New.Signatures[Pair.index()].Test;
  });
  // What is left would be another function with the same name.
  if (NumAlike < Old.Blocks.size() / 4)
    return std::nullopt;

  std::vector<unsigned> FirstSelect{0};
  for (const Shape::Signature &L : Old.CFG.Signatures)
    FirstSelect.push_back(FirstSelect.back() + L.NumSelects);

  // The old counts are stated as facts, so that the solver changes them least.
  openUnavoidableLeaks(P);
  for (auto [Index, BB] : enumerate(F)) {
    std::optional<unsigned> Before = Match[Index];
    if (!Before)
      continue;
    const BlockCounts &Was = Old.Blocks[*Before];
    BlockCounts &Is = P.at(BB);
    if (Index != 0)
      Is.Executions = Count::exact(Was.Executions.value());
    carryEdges(Old.CFG.Blocks[*Before], Was, New.Blocks[Index], Match, Is);
    if (any_of(BB, mayLeak) && Is.Leaked.isKnown()) {
      Is.Leaked = Count::exact(Was.Leaked.value());
      Is.Gained = Count::exact(Was.Gained.value());
    }
    if (Old.CFG.Signatures[*Before].NumSelects ==
        New.Signatures[Index].NumSelects)
      for (auto [Ordinal, Select] : enumerate(countedSelects(BB)))
        P.at(Select) = Old.Selects[FirstSelect[*Before] + Ordinal];
  }
  P.at(F.front()).Executions =
      Count::exact(Old.Blocks.front().Executions.value());
  ProfileNetwork(P).solveOrRepair(Options);
  demoteAll(P);
  return Match;
}

} // namespace flowkeep
