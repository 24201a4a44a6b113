#include "Profile/Network.h"
#include "Flow/Propagation.h"
#include "Flow/Tuning.h"
#include "Profile/Arithmetic.h"
#include "Profile/Consistency.h"
#include "Profile/Sites.h"
#include "Profile/Tuning.h"
#include "Profile/Weights.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

/// \p BySuccessor if they give probabilities, or else the weights of \p I, or
/// else nothing.
static SmallVector<Count, 2> weightsOf(const Instruction &I,
                                       ArrayRef<Count> BySuccessor) {
  if (sum(BySuccessor).value_or(Count::unknown()).valueOr(0) != 0)
    return SmallVector<Count, 2>(BySuccessor);
  SmallVector<uint32_t, 2> Weights = readWeights(I);
  if (all_of(Weights, [](uint32_t W) { return W == 0; }))
    return {};
  return map_to_vector<2>(Weights,
                          [](uint32_t W) { return Count::estimated(W); });
}

ProfileNetwork::ProfileNetwork(FunctionProfile &P, MissingWeights Missing)
    : P(P), Missing(Missing), BlockArcs(P.function().getMaxBlockNumber()) {
  constexpr size_t UsualArcsPerBlock = 3;
  G.Arcs.reserve(UsualArcsPerBlock * BlockArcs.size());
  Meanings.reserve(G.Arcs.capacity());
  std::vector<NodeId> Heads(BlockArcs.size());
  for (BasicBlock &BB : P.function())
    Heads[BB.getNumber()] =
        BB.isEntryBlock() ? FlowGraph::Outside : G.addNode();
  for (BasicBlock &BB : P.function())
    addBlock(BB, Heads);
}

void ProfileNetwork::addBlock(BasicBlock &BB, ArrayRef<NodeId> Heads) {
  BlockCounts &Counts = P.at(BB);
  auto Add = [&](NodeId From, NodeId To, Count &Slot, double Probability) {
    Meanings.push_back({&BB, &Slot, false});
    return G.addArc(From, To, Slot, Probability);
  };
  NodeId Tail = G.addNode();
  BlockArcs[BB.getNumber()] =
      Add(Heads[BB.getNumber()], Tail, Counts.Executions, 1);

  for (auto [Succ, Taken] : zip(successors(&BB), Counts.Edges))
    Add(Tail, Heads[Succ->getNumber()], Taken, 1);
  if (isExit(BB))
    Add(Tail, FlowGraph::Outside, Counts.Exits, 1);
  else
    Counts.Exits = Count::zero();
  if (!Counts.Leaked.isExactZero())
    Add(Tail, FlowGraph::Outside, Counts.Leaked, FitTuning::LeakChance);
  if (!Counts.Gained.isExactZero())
    Add(FlowGraph::Outside, Tail, Counts.Gained, FitTuning::LeakChance);

  for (ArcId A : seq<ArcId>(arcOf(BB), G.Arcs.size()))
    if (Arc Whole = G.Arcs[A]; !Whole.Flow.isExact() && Whole.Flow.floor()) {
      G.Arcs[A].Flow =
          Count::estimated(Whole.Flow.value() - Whole.Flow.floor());
      G.addArc(Whole.From, Whole.To, Count::exact(Whole.Flow.floor()), 0);
      Meanings.push_back({&BB, Meanings[A].Slot, true});
    }
}

ArcId ProfileNetwork::arcOf(const BasicBlock &BB) const {
  return BlockArcs[BB.getNumber()];
}

bool ProfileNetwork::propagate() {
  Propagation Known(G);
  if (Known.foundContradiction())
    return false;
  for (auto [A, M] : enumerate(Meanings)) {
    Count Value = Count::exact(uint64_t(Known.value(A)));
    if (Known.isDecided(A) && (!M.IsFloor || M.Slot->isExact()))
      *M.Slot =
          M.IsFloor ? M.Slot->plus(Value).value_or(Count::unknown()) : Value;
  }
  return true;
}

void ProfileNetwork::spread() {
  flowkeep::spread(G);
  for (auto [A, M] : zip(G.Arcs, Meanings))
    if (!M.Slot->isKnown())
      *M.Slot = A.Flow;
}

void ProfileNetwork::addProbabilities() {
  SmallVector<BasicBlock *> Unweighted;
  for (BasicBlock &BB : P.function()) {
    ArrayRef<Count> BySuccessor = P.at(BB).Edges;
    if (BySuccessor.size() < 2 ||
        all_of(BySuccessor, [](Count C) { return C.isExactZero(); }))
      continue;
    SmallVector<Count, 2> Weights = weightsOf(*BB.getTerminator(), BySuccessor);
    if (Weights.empty())
      Unweighted.push_back(&BB);
    auto Total = double(sum(Weights).value_or(Count::zero()).value());
    for (auto [Index, Weight] : enumerate(Weights))
      G.Arcs[arcOf({&BB, unsigned(Index)})].Probability =
          double(Weight.value()) / Total;
  }

  // The static guess costs three analyses, so it is made only if it will
  // matter.
  if (Unweighted.empty())
    return;
  if (Propagation Known(G); !Known.foundContradiction())
    erase_if(Unweighted, [&](BasicBlock *BB) {
      return all_of(seq(succ_size(BB)), [&](unsigned Index) {
        return Known.isDecided(arcOf({BB, Index}));
      });
    });
  if (Unweighted.empty())
    return;
  DominatorTree Dominators(P.function());
  LoopInfo Loops(Dominators);
  BranchProbabilityInfo Guess(P.function(), Loops, nullptr, &Dominators);
  for (BasicBlock *BB : Unweighted) {
    Loop *L = Loops.getLoopFor(BB);
    bool IsExiting = L && L->isLoopExiting(BB);
    for (auto [Index, Succ] : enumerate(successors(BB))) {
      Arc &A = G.Arcs[arcOf({BB, unsigned(Index)})];
      A.Probability = Guess.getEdgeProbability(BB, Index).toDouble();
      if (IsExiting && L->contains(Succ))
        A.Plausibility = GuessTuning::ChanceOfAnotherTrip;
      else if (Missing == MissingWeights::SuggestCold)
        A.Plausibility = GuessTuning::ChanceThatItRan;
      if (!IsExiting && Missing == MissingWeights::SuggestCold)
        A.Probability = std::pow(A.Probability, GuessTuning::Sharpness);
    }
  }
}

void ProfileNetwork::takeAnswer() {
  for (auto [A, M] : zip(G.Arcs, Meanings))
    *M.Slot = M.IsFloor
                  ? M.Slot->plus(A.Flow).value_or(Count::estimated(UINT64_MAX))
                  : A.Flow;
  balanceSelects(P);
}

bool ProfileNetwork::solve(const SolverOptions &Options) {
  addProbabilities();
  if (!flowkeep::solve(G, Options))
    return false;
  takeAnswer();
  return true;
}

bool ProfileNetwork::approximate() {
  addProbabilities();
  if (!flowkeep::approximate(G))
    return false;
  takeAnswer();
  return true;
}

std::vector<std::string>
ProfileNetwork::solveOrRepair(const SolverOptions &Options) {
  if (solve(Options))
    return {};
  std::vector<Arc> Given = G.Arcs;
  std::vector<std::string> Descriptions;
  for (const Conflict &C : flowkeep::solveOrRepair(G, Options))
    Descriptions.push_back(describe(C, Given));
  takeAnswer();
  return Descriptions;
}

std::vector<Bounds> ProfileNetwork::bounds(const SolverOptions &Options) const {
  std::vector<Bounds> Ranges = computeBounds(G, Options);
  for (auto [Range, M] : zip(Ranges, Meanings))
    if (uint64_t Floor = M.Slot->isExact() ? 0 : M.Slot->floor()) {
      Range.Min = SaturatingAdd(Range.Min, Floor);
      if (Range.Max)
        Range.Max = SaturatingAdd(*Range.Max, Floor);
    }
  return Ranges;
}

std::string ProfileNetwork::describe(const Conflict &C,
                                     ArrayRef<Arc> Given) const {
  constexpr size_t MaxNamed = 12;
  SiteNames Names(*P.function().getParent());
  auto Name = [&](ArcId A) -> std::string {
    BasicBlock *BB = Meanings[A].Block;
    const Count *Slot = Meanings[A].Slot;
    const BlockCounts &Counts = P.at(*BB);
    if (Slot == &Counts.Executions)
      return BB->isEntryBlock() ? "entry" : "block " + Names.of(*BB);
    if (Slot == &Counts.Exits)
      return "exit " + Names.of(*BB);
    if (Slot == &Counts.Leaked || Slot == &Counts.Gained)
      return (Slot == &Counts.Leaked ? "leak " : "gain ") + Names.of(*BB);
    return "edge " + Names.of(*BB) + " -> " +
           Names.of(*Edge{BB, unsigned(Slot - Counts.Edges.data())}.target());
  };
  auto Item = [](StringRef What, uint64_t Was, uint64_t Is) -> std::string {
    if (Was == Is)
      return formatv("{0} = {1}", What, Was);
    return formatv("{0} = {1} (repaired to {2})", What, Was, Is);
  };

  SmallVector<std::string> Items;
  for (ArcId A : ArrayRef(C.Arcs).take_front(MaxNamed))
    Items.push_back(Item((Meanings[A].IsFloor ? "the floor of " : "") + Name(A),
                         Given[A].Flow.value(), G.Arcs[A].Flow.value()));
  for (unsigned Index : ArrayRef(C.Equations).take_front(MaxNamed)) {
    const Equation &Eq = G.Equations[Index];
    uint64_t Total = 0;
    for (Term T : Eq.Terms)
      Total += G.Arcs[T.Variable].Flow.value();
    Items.push_back(
        Item(Name(Eq.Terms.front().Variable), uint64_t(Eq.Total), Total));
  }
  if (size_t Unnamed = C.Arcs.size() + C.Equations.size() - Items.size())
    Items.push_back(formatv("and {0} more", Unnamed));
  return formatv("function '{0}': these counts cannot all be true: {1}",
                 P.function().getName(), join(Items, ", "));
}

std::vector<std::string> balanceMeasured(FunctionProfile &P,
                                         const SolverOptions &Options) {
  if (!findImbalances(P).empty())
    return ProfileNetwork(P).solveOrRepair(Options);
  balanceSelects(P);
  return {};
}

bool isAllExact(FunctionProfile &P) {
  bool Exact = P.hasCounts();
  for (BasicBlock &BB : P.function())
    if (Exact)
      P.at(BB).forEach([&](Count &C) { Exact &= C.isExact(); });
  return Exact;
}

FunctionProfile copyOf(const FunctionProfile &P) {
  FunctionProfile Copy(P.function());
  for (BasicBlock &BB : P.function())
    Copy.at(BB) = P.counts(BB);
  return Copy;
}

void takeValues(FunctionProfile &Proved, FunctionProfile &Values) {
  for (BasicBlock &BB : Proved.function())
    forEachPair(Proved.at(BB), Values.at(BB), [](Count &Own, Count Value) {
      if (!Own.isExact())
        Own = Count::estimated(Value.value(), Own.floor());
    });
}

void balanceSelect(FunctionProfile &P, SelectInst &Select) {
  if (selectBalances(P, Select))
    return;
  SelectCounts &Arms = P.at(Select);
  SmallVector<Count, 2> Weights =
      weightsOf(Select, {Arms.True.demoted(), Arms.False.demoted()});
  Weights.resize(2, Count::estimated(1));
  Count Runs = P.at(*Select.getParent()).isSealed()
                   ? P.count(*Select.getParent())
                   : P.count(Select);
  SmallVector<Count, 2> Shares = apportion(Runs, Weights);
  Arms = {Shares[0], Shares[1]};
}

void balanceSelects(FunctionProfile &P) {
  for (BasicBlock &BB : P.function())
    for (SelectInst &Select : countedSelects(BB))
      balanceSelect(P, Select);
}

} // namespace flowkeep
