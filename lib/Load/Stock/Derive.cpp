#include "Load/Stock/Derive.h"
#include "Profile/Arithmetic.h"
#include "Profile/Consistency.h"
#include "Profile/Network.h"
#include "Profile/Remainder.h"
#include "Profile/Sites.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

using namespace llvm;

namespace flowkeep {

static Count &slotOf(FunctionProfile &P, const StockCounter &Counter) {
  BlockCounts &Counts = P.at(*Counter.Block);
  return Counter.Successor ? Counts.Edges[*Counter.Successor]
                           : Counts.Executions;
}

/// In a loop, clang keeps counters in registers and stores them at the exits.
/// Returns the blocks whose counters a leak may therefore have cut short.
static BitVector findLossyBlocks(FunctionProfile &P,
                                 FunctionAnalysisManager &FAM) {
  Function &F = P.function();
  BitVector Lossy(F.getMaxBlockNumber());
  auto IsLeakFree = [&](BasicBlock *BB) { return P.at(*BB).isSealed(); };
  if (all_of(make_pointer_range(F), IsLeakFree))
    return Lossy;
  for (Loop *Outermost : FAM.getResult<LoopAnalysis>(F))
    if (!Outermost->hasNoExitBlocks() &&
        !all_of(Outermost->blocks(), IsLeakFree))
      for (BasicBlock *BB : Outermost->blocks())
        Lossy.set(BB->getNumber());
  return Lossy;
}

std::optional<FunctionProfile> proveCounts(const FunctionCounters &Measured,
                                           const Escapes &Calls,
                                           FunctionAnalysisManager &FAM) {
  Function &F = *Measured.F;
  FunctionProfile P(F);
  Calls.openLeaks(P, FAM.getResult<TargetLibraryAnalysis>(F));
  // LLVM allows for the flow that ends at an `unreachable`.
  auto HidesLeak = [&](BasicBlock &BB) {
    return !P.at(BB).isSealed() && !isa<UnreachableInst>(BB.getTerminator());
  };
  if (Measured.Trust == FunctionCounters::Approximate ||
      (Measured.Trust == FunctionCounters::Derived && any_of(F, HidesLeak)))
    return P;
  if (Measured.Trust == FunctionCounters::Derived && !Measured.ran()) {
    fillWithZeros(P);
    return P;
  }
  BitVector Lossy = findLossyBlocks(P, FAM);
  for (const StockCounter &Counter : Measured.Counters) {
    // A counter on an edge that leaves the loop lies outside it.
    bool IsInside =
        !Counter.Successor ||
        Lossy[Edge{Counter.Block, *Counter.Successor}.target()->getNumber()];
    if (!Lossy[Counter.Block->getNumber()] || !IsInside)
      slotOf(P, Counter) = Count::exact(Counter.Value);
  }
  for (auto [Select, Chosen] : Measured.Selects)
    if (!Lossy[Select->getParent()->getNumber()])
      P.at(*Select).True = Count::exact(Chosen);
  if (!ProfileNetwork(P).propagate())
    return std::nullopt;
  return P;
}

/// What LLVM's loader makes of the counters: it assumes that all calls return.
static FunctionProfile withoutLeaks(const FunctionCounters &Measured) {
  FunctionProfile P(*Measured.F);
  for (BasicBlock &BB : *Measured.F) {
    if (isa<UnreachableInst>(BB.getTerminator()))
      P.at(BB).Leaked = Count::unknown();
    for (auto [Succ, Taken] : zip(successors(&BB), P.at(BB).Edges))
      if (isPresplitCoroSuspendExitEdge(BB, *Succ))
        Taken = Count::estimated(0);
  }
  for (const StockCounter &Counter : Measured.Counters)
    slotOf(P, Counter) = Count::estimated(Counter.Value);
  ProfileNetwork(P).spread();
  return P;
}

static void countSelects(FunctionProfile &P, SelectInst &Select, Count Chosen) {
  Count Runs = P.at(*Select.getParent()).isSealed()
                   ? P.count(*Select.getParent())
                   : P.count(Select);
  if (Chosen.value() > Runs.value())
    Chosen = Count::estimated(Runs.value());
  P.at(Select) = {Chosen, subtract(Runs, Chosen)};
}

static void estimateBlocks(FunctionProfile &Proved,
                           const FunctionCounters &Measured) {
  Function &F = Proved.function();
  FunctionProfile Guess = withoutLeaks(Measured), Near = copyOf(Proved);
  for (BasicBlock &BB : F)
    forEachPair(Near.at(BB), Guess.at(BB), [](Count &Own, Count Guessed) {
      if (!Own.isExact())
        Own = Guessed.demoted();
    });
  if (Near.entryCount().valueOr(0) && findImbalances(Near).empty()) {
    takeValues(Proved, Near);
    return;
  }

  // The estimates keep to every counter if they can, and a function in which
  // something ran has been called.
  FunctionProfile Pinned = copyOf(Near);
  for (const StockCounter &Counter : Measured.Counters)
    if (Count &Slot = slotOf(Pinned, Counter); !Slot.isExact())
      Slot = Count::exact(Counter.Value);
  if (Count &Calls = Pinned.at(F.front()).Executions;
      !Calls.isExact() && !Calls.valueOr(0) && Measured.ran())
    Calls = Count::exact(1);
  bool IsPinned = ProfileNetwork(Pinned).solve(WithoutZ3);
  if (!IsPinned)
    ProfileNetwork(Near).solveOrRepair(WithoutZ3);
  takeValues(Proved, IsPinned ? Pinned : Near);
}

void estimateRest(FunctionProfile &Proved, const FunctionCounters &Measured) {
  if (!Measured.ran() && !Proved.entryCount().valueOr(0))
    for (BasicBlock &BB : Proved.function())
      Proved.at(BB).forEach(
          [](Count &C) { C = C.isKnown() ? C : Count::estimated(0); });
  else if (!isAllExact(Proved))
    estimateBlocks(Proved, Measured);
  for (auto [Select, Chosen] : Measured.Selects)
    countSelects(Proved, *Select,
                 Proved.counts(*Select).True.isExact()
                     ? Count::exact(Chosen)
                     : Count::estimated(Chosen));
  balanceSelects(Proved);
}

bool fitsTripCounts(const FunctionProfile &P, FunctionAnalysisManager &FAM) {
  Function &F = P.function();
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    Count Rounds = P.count(*L->getHeader()), Entries = Count::zero();
    for (Edge E : edgesInto(*L->getHeader()))
      if (!L->contains(E.From))
        Entries = add(Entries, P.count(E));
    if (!Rounds.isExact() || !Entries.isExact() || !Rounds.value() ||
        !L->getExitingBlock() || any_of(L->blocks(), [&](BasicBlock *BB) {
          return !P.counts(*BB).isSealed();
        }))
      continue;
    if (uint64_t Trips =
            FAM.getResult<ScalarEvolutionAnalysis>(F).getSmallConstantTripCount(
                L);
        Trips && SaturatingMultiply(Trips, Entries.value()) != Rounds.value())
      return false;
  }
  return true;
}

} // namespace flowkeep
