#include "Flow/Propagation.h"
#include "Flow/Tuning.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

template <typename FnT> void Propagation::forEachRowOf(ArcId A, FnT Fn) const {
  if (const Arc &Link = G.Arcs[A]; Link.From != Link.To) {
    Fn(Link.From, 1);
    Fn(Link.To, -1);
  }
  if (!EquationRows.empty())
    for (Term T : EquationRows[A])
      Fn(T.Variable, T.Factor);
}

template <typename FnT>
void Propagation::forEachTermOf(unsigned R, FnT Fn) const {
  if (R >= G.NumNodes) {
    for (Term T : G.Equations[R - G.NumNodes].Terms)
      Fn(T.Variable, T.Factor);
    return;
  }
  for (const Incidence::End &E : Ends.at(R))
    if (E.Other != R)
      Fn(E.Id, E.Leaves ? 1 : -1);
}

Propagation::Propagation(const FlowGraph &G, bool Lenient)
    : G(G), Ends(G.NumNodes, G.Arcs), Values(G.Arcs.size(), Open),
      Rows(G.NumNodes + G.Equations.size()), Work(Rows.size()),
      NumOpen(G.Arcs.size()), Lenient(Lenient) {
  if (!G.Equations.empty())
    EquationRows.resize(G.Arcs.size());
  for (auto [Index, Eq] : enumerate(G.Equations)) {
    unsigned R = G.NumNodes + Index;
    Rows[R].Rest = Eq.Total;
    for (Term T : Eq.Terms)
      EquationRows[T.Variable].push_back({R, T.Factor});
  }
  for (ArcId A = 0; A != G.Arcs.size(); ++A) {
    forEachRowOf(A, [&](unsigned R, int64_t Factor) {
      ++(Factor > 0 ? Rows[R].Positive : Rows[R].Negative);
    });
    if (G.Arcs[A].Flow.isExact())
      decide(A, G.Arcs[A].Flow.value());
  }
  Work.resize(Rows.size());
  std::iota(Work.begin(), Work.end(), 0);
  drain();

  for (unsigned Round = 0;
       Round != ProofTuning::MaxRuleRounds && !Contradiction; ++Round) {
    zeroUnreachable();
    drain();
    unsigned Before = NumOpen;
    if (NumOpen && !Contradiction)
      decideBridges();
    drain();
    if (NumOpen == Before)
      break;
  }
}

void Propagation::contradict(unsigned R) {
  Contradiction = !Lenient;
  if (R < G.NumNodes)
    Contested.push_back(R);
  else
    for (Term T : G.Equations[R - G.NumNodes].Terms)
      Contested.push_back(G.Arcs[T.Variable].From);
}

void Propagation::decide(ArcId A, Wide Value) {
  if (!fitsCount(Value) || (isDecided(A) && Values[A] != Value))
    contradict(G.Arcs[A].From);
  Value = std::clamp<Wide>(Value, 0, MaxCount);
  if (Contradiction || isDecided(A))
    return;
  Values[A] = Value;
  --NumOpen;
  forEachRowOf(A, [&](unsigned R, int64_t Factor) {
    Rows[R].Rest -= Factor * Value;
    --(Factor > 0 ? Rows[R].Positive : Rows[R].Negative);
    Work.push_back(R);
  });
}

void Propagation::examine(unsigned R) {
  auto [Rest, Positive, Negative] = Rows[R];
  if ((Rest > 0 && !Positive) || (Rest < 0 && !Negative)) {
    contradict(R);
    Rest = 0;
  }
  bool AllZero = Rest == 0 && !Positive != !Negative;
  if (!AllZero && Positive + Negative != 1)
    return;
  Wide Total = Rest;
  forEachTermOf(R, [&](ArcId A, int64_t Factor) {
    // A remainder shows up as a contradiction when the row is examined again.
    if (!isDecided(A))
      decide(A, Factor == 1 ? Total : Total / Factor);
  });
}

void Propagation::drain() {
  while (!Work.empty() && !Contradiction) {
    unsigned R = Work.back();
    Work.pop_back();
    examine(R);
  }
}

void Propagation::zeroUnreachable() {
  BitVector Reached =
      Ends.reach(FlowGraph::Outside, [&](const Incidence::End &E) {
        return E.Leaves && mayCarryFlow(E.Id);
      });
  for (auto [A, Link] : enumerate(G.Arcs))
    if (!Reached[Link.From])
      decide(A, 0);
}

/// Tarjan's bridge search over the open arcs, whatever their direction.
void Propagation::decideBridges() {
  struct Frame {
    NodeId Node;
    const Incidence::End *Via;
    unsigned Next;
    unsigned Low;
    Wide Surplus; ///< What must leave this node's subtree over open arcs.
  };
  std::vector<unsigned> Number(G.NumNodes, 0);
  std::vector<std::pair<ArcId, Wide>> Bridges;
  SmallVector<Frame, 16> Stack;
  unsigned Clock = 0;
  auto Enter = [&](NodeId N, const Incidence::End *Via) {
    Number[N] = ++Clock;
    Stack.push_back({N, Via, 0, Clock, Rows[N].Rest});
  };

  for (NodeId Root = 0; Root != G.NumNodes; ++Root) {
    if (!Number[Root] && Rows[Root].Positive + Rows[Root].Negative)
      Enter(Root, nullptr);
    while (!Stack.empty()) {
      Frame &Top = Stack.back();
      if (ArrayRef<Incidence::End> At = Ends.at(Top.Node);
          Top.Next != At.size()) {
        const Incidence::End &E = At[Top.Next++];
        if (isDecided(E.Id) || (Top.Via && Top.Via->Id == E.Id))
          continue;
        if (Number[E.Other])
          Top.Low = std::min(Top.Low, Number[E.Other]);
        else
          Enter(E.Other, &E);
        continue;
      }
      Frame Done = Stack.pop_back_val();
      if (!Done.Via) {
        if (Done.Surplus != 0)
          contradict(Done.Node);
        continue;
      }
      if (Done.Low == Number[Done.Node])
        Bridges.emplace_back(Done.Via->Id,
                             Done.Via->Leaves ? -Done.Surplus : Done.Surplus);
      Stack.back().Low = std::min(Stack.back().Low, Done.Low);
      Stack.back().Surplus += Done.Surplus;
    }
  }
  for (auto [A, Value] : Bridges)
    decide(A, Value);
}

} // namespace flowkeep
