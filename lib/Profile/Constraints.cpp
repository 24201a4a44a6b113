#include "Profile/Constraints.h"
#include "Profile/Sites.h"
#include "Profile/Tuning.h"
#include "Profile/Weights.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace flowkeep {

FlowConstraints constraintsFor(const Function &F) {
  FlowConstraints S;
  SmallVector<BlockId> Successors;
  for (const BasicBlock &BB : F) {
    Successors.clear();
    for (const BasicBlock *Succ : successors(&BB))
      Successors.push_back(Succ->getNumber());
    S.addBlock(BB.getNumber(), Successors, isExit(BB));
    if (isa<UnreachableInst>(BB.back()))
      S.allowLeak(BB.getNumber());
  }
  return S;
}

void stateConstantBranches(const Function &F, FlowConstraints &S) {
  S.setSource({"constant conditions", Source::Certain});
  for (const BasicBlock &BB : F)
    if (std::optional<unsigned> Only = constantSuccessor(BB.back()))
      for (unsigned Index : seq(succ_size(&BB)))
        if (Index != *Only)
          S.equal(S.edge(BB.getNumber(), Index), Count::zero());
}

void stateFacts(FunctionProfile &P, FlowConstraints &S) {
  for (BasicBlock &BB : P.function()) {
    BlockId Id = BB.getNumber();
    const BlockCounts &Counts = P.at(BB);
    auto State = [&](ArcId Arc, Count Value, bool IsFixed) {
      if (Value.isExact() || IsFixed)
        S.equal(Arc, Value, FlowConstraints::Fixed);
      else
        S.atLeast(Arc, Value.floor());
    };
    State(S.block(Id), Counts.Executions, BB.isEntryBlock());
    for (auto [Index, Taken] : enumerate(Counts.Edges))
      State(S.edge(Id, Index), Taken, false);
    if (!Counts.Leaked.isExactZero())
      State(S.allowLeak(Id), Counts.Leaked, !isa<UnreachableInst>(BB.back()));
    if (!Counts.Gained.isExactZero())
      State(S.allowGain(Id), Counts.Gained, true);
  }
}

void stateEstimates(FunctionProfile &P, FlowConstraints &S) {
  for (BasicBlock &BB : P.function())
    if (ArrayRef<Count> Counts = P.at(BB).Edges; Counts.size() > 1)
      for (auto [Index, Taken] : enumerate(Counts))
        if (!Taken.isExact())
          S.equal(S.edge(BB.getNumber(), Index), Taken);
}

void suggestCounts(const BasicBlock &BB, ArrayRef<Count> Counts,
                   FlowConstraints &S) {
  if (Counts.size() > 1 && S.isOpen(BB.getNumber()) &&
      all_of(Counts, std::mem_fn(&Count::isKnown)) &&
      (readWeights(BB.back()).empty() || !weightsAgree(BB.back(), Counts)))
    S.prior(BB.getNumber(),
            map_to_vector(Counts, [](Count C) { return double(C.value()); }));
}

/// Where \p BB leaves a loop, the chance of another trip is capped.
static SmallVector<double> staticGuess(const BasicBlock &BB, const Loop *L,
                                       const BranchProbabilityInfo &Guess) {
  SmallVector<double> Shares;
  double Staying = 0;
  for (auto [Index, Succ] : enumerate(successors(&BB))) {
    Shares.push_back(Guess.getEdgeProbability(&BB, Index).toDouble());
    Staying += L && L->contains(Succ) ? Shares.back() : 0;
  }
  constexpr double Limit = GuessTuning::ChanceOfAnotherTrip;
  if (Staying > Limit && L->isLoopExiting(&BB) && Staying < 1)
    for (auto [Share, Succ] : zip(Shares, successors(&BB)))
      Share *=
          L->contains(Succ) ? Limit / Staying : (1 - Limit) / (1 - Staying);
  return Shares;
}

void suggestWeights(Function &F, FlowConstraints &S) {
  SmallVector<const BasicBlock *> Unweighted;
  S.setSource({WeightsSource});
  for (const BasicBlock &BB : F) {
    BlockId Id = BB.getNumber();
    if (S.numSuccessors(Id) < 2 || !S.isOpen(Id) || S.priorOf(Id))
      continue;
    SmallVector<uint32_t, 2> Weights = readWeights(BB.back());
    S.prior(Id, SmallVector<double, 2>(Weights.begin(), Weights.end()));
    if (!S.priorOf(Id))
      Unweighted.push_back(&BB);
  }
  // The static guess costs three analyses.
  if (Unweighted.empty())
    return;
  S.setSource({StaticGuessSource});
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  BranchProbabilityInfo Guess(F, Loops, nullptr, &Dominators);
  for (const BasicBlock *BB : Unweighted)
    S.prior(BB->getNumber(), staticGuess(*BB, Loops.getLoopFor(BB), Guess));
}

void takeSolution(const FlowConstraints &S, FunctionProfile &P) {
  using ArcInfo = FlowConstraints::ArcInfo;
  std::vector<BlockCounts *> Blocks(P.function().getMaxBlockNumber());
  for (BasicBlock &BB : P.function())
    Blocks[BB.getNumber()] = &P.at(BB);
  for (auto [Arc, Info] : enumerate(S.arcs())) {
    BlockCounts &Counts = *Blocks[Info.From];
    switch (Info.Kind) {
    case ArcInfo::Block:
      Counts.Executions = S.known(Arc);
      break;
    case ArcInfo::Edge:
      Counts.Edges[Arc - S.edge(Info.From, 0)] = S.known(Arc);
      break;
    case ArcInfo::Exit:
      Counts.Exits = S.known(Arc);
      break;
    case ArcInfo::Leak:
      Counts.Leaked = S.known(Arc);
      break;
    case ArcInfo::Gain:
      Counts.Gained = S.known(Arc);
      break;
    }
  }
}

} // namespace flowkeep
