#include "Flow/Route.h"
#include "Flow/Incidence.h"
#include "Flow/SpanningTree.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace flowkeep {

/// Lets the heaviest links absorb the rounding errors, as far as they can.
static void absorbInTree(const Region &R, Assignment &Values) {
  std::vector<TreeArc> Arcs;
  Arcs.reserve(R.Links.size());
  // A guess for the flow from outside sets the scale, so it is kept if it can
  // be.
  for (auto [L, Value] : zip(R.Links, Values))
    Arcs.push_back(
        {L.From, L.To, L.FromOutside && L.Guess.isKnown() ? -1 : Value});
  BitVector Tree = maxSpanningTree(R.Nodes.size(), Arcs);
  for (auto [A, Value] : zip(Arcs, Values))
    A.Value = Value;
  completeTree(Arcs, Tree, R.excess(Assignment(Values.size())));
  for (auto [A, Value] : zip(Arcs, Values))
    Value = std::clamp<Wide>(A.Value, 0, MaxCount);
}

namespace {

/// Moves excess to the nearest node that lacks flow, as in Edmonds-Karp.
class Router {
public:
  Router(const Region &R, Assignment &Values)
      : R(R), Values(Values), Ends(R.Nodes.size(), R.Links),
        Excess(R.excess(Values)), Via(R.Nodes.size()) {}

  bool run() {
    for (unsigned N = 0; N != Excess.size(); ++N)
      while (Excess[N] > 0)
        if (!augmentFrom(N))
          return false;
    return all_of(Excess, [](Wide E) { return E == 0; });
  }

private:
  Wide room(const Incidence::End &E) const {
    return E.Leaves ? MaxCount - Values[E.Id] : Values[E.Id];
  }
  unsigned previous(unsigned N) const {
    const Region::Link &L = R.Links[Via[N]->Id];
    return Via[N]->Leaves ? L.From : L.To;
  }

  void push(unsigned Source, unsigned Sink) {
    Wide Amount = std::min(Excess[Source], -Excess[Sink]);
    for (unsigned N = Sink; N != Source; N = previous(N))
      Amount = std::min(Amount, room(*Via[N]));
    for (unsigned N = Sink; N != Source; N = previous(N))
      Values[Via[N]->Id] += Via[N]->Leaves ? Amount : -Amount;
    Excess[Source] -= Amount;
    Excess[Sink] += Amount;
  }

  bool augmentFrom(unsigned Source) {
    SmallVector<unsigned, 32> Queue{Source};
    Wide Before = Excess[Source];
    for (size_t Head = 0; Head != Queue.size() && Excess[Source] == Before;
         ++Head)
      for (const Incidence::End &E : Ends.at(Queue[Head])) {
        if (E.Other == Source || Via[E.Other] || !room(E))
          continue;
        Via[E.Other] = &E;
        Queue.push_back(E.Other);
        if (Excess[E.Other] < 0)
          push(Source, E.Other);
        if (Excess[Source] == 0)
          break;
      }
    for (unsigned N : Queue)
      Via[N] = nullptr;
    return Excess[Source] != Before;
  }

  const Region &R;
  Assignment &Values;
  Incidence Ends;
  std::vector<Wide> Excess;
  std::vector<const Incidence::End *> Via;
};

} // namespace

bool route(const Region &R, Assignment &Values) {
  if (R.conserves(Values))
    return true;
  absorbInTree(R, Values);
  return Router(R, Values).run();
}

bool everyLinkCanVary(const Region &R, const Assignment &Values) {
  // A region has no bridge, so if its residual graph is strongly connected,
  // every link lies on a cycle (Boesch and Tindell, 1980). The last unit on a
  // link is not counted as spare: it may be all that feeds a loop.
  Incidence Ends(R.Nodes.size(), R.Links);
  return all_of(std::array{true, false}, [&](bool Forwards) {
    return Ends
        .reach(0,
               [&](const Incidence::End &E) {
                 return E.Leaves == Forwards || Values[E.Id] > 1;
               })
        .all();
  });
}

} // namespace flowkeep
