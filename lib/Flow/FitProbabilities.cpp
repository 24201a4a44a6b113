#include "Flow/FitProbabilities.h"
#include "Flow/Incidence.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <map>

using namespace llvm;

namespace flowkeep {
namespace {

using Real = long double;
using Vector = std::vector<Real>;

/// The matrix I - P of a Markov chain, as sparse LU factors. Eliminating nodes
/// in post-order fills a row with the headers of its loops and no more.
class Chain {
public:
  Chain(const Region &R, const BitVector &Held);

  /// Solves x = B + P x: what each node is worth, given the worth of stopping.
  Vector backward(const Vector &B) const;
  /// Solves x = B + x P: how often each node is visited, given the starts.
  Vector forward(const Vector &B) const;

private:
  struct Entry {
    unsigned Node;
    Real Value;
  };
  struct Row {
    SmallVector<Entry, 2> Lower;
    SmallVector<Entry, 1> Upper;
    Real Pivot = 1;
  };

  void orderNodes(const Incidence &Ends);

  std::vector<unsigned> Order;
  std::vector<Row> Rows;
};

} // namespace

void Chain::orderNodes(const Incidence &Ends) {
  BitVector Seen(Ends.numNodes());
  SmallVector<std::pair<unsigned, unsigned>, 16> Stack;
  for (unsigned Root = 0; Root != Ends.numNodes(); ++Root) {
    if (!Seen[Root])
      Stack.emplace_back(Root, 0);
    Seen.set(Root);
    while (!Stack.empty()) {
      auto &[Node, Next] = Stack.back();
      if (Next == Ends.at(Node).size()) {
        Order.push_back(Stack.pop_back_val().first);
      } else if (auto E = Ends.at(Node)[Next++]; E.Leaves && !Seen[E.Other]) {
        Seen.set(E.Other);
        Stack.emplace_back(E.Other, 0);
      }
    }
  }
}

Chain::Chain(const Region &R, const BitVector &Held) : Rows(R.Nodes.size()) {
  // Dropping entries keeps a tangled graph linear, at some cost in accuracy.
  constexpr size_t MaxUpper = 32;
  constexpr size_t MaxFill = 256;
  constexpr Real LeastPivot = 1e-18L;

  Incidence Ends(R.Nodes.size(), R.Links);
  orderNodes(Ends);
  std::vector<unsigned> Rank(Order.size());
  for (auto [Index, Node] : enumerate(Order))
    Rank[Node] = Index;

  std::map<unsigned, Real> Pending;
  for (unsigned Node : Order) {
    for (const Incidence::End &E : Ends.at(Node))
      if (E.Leaves && !Held[E.Id])
        Pending[Rank[E.Other]] += R.Links[E.Id].Chance;
    Row &This = Rows[Node];
    size_t MaxLower = Pending.size() + MaxFill;
    for (auto [OtherRank, Value] : Pending) {
      unsigned Other = Order[OtherRank];
      if (Other == Node) {
        This.Pivot = std::max(1 - Value, LeastPivot);
      } else if (OtherRank > Rank[Node]) {
        if (This.Upper.size() < MaxUpper)
          This.Upper.push_back({Other, Value});
      } else if (This.Lower.size() < MaxLower) {
        Real Factor = Value / Rows[Other].Pivot;
        This.Lower.push_back({Other, Factor});
        // These all rank after Other, so this loop has yet to meet them.
        for (Entry E : Rows[Other].Upper)
          Pending[Rank[E.Node]] += Factor * E.Value;
      }
    }
    Pending.clear();
  }
}

Vector Chain::backward(const Vector &B) const {
  Vector X = B;
  for (unsigned Node : Order)
    for (Entry E : Rows[Node].Lower)
      X[Node] += E.Value * X[E.Node];
  for (unsigned Node : reverse(Order)) {
    for (Entry E : Rows[Node].Upper)
      X[Node] += E.Value * X[E.Node];
    X[Node] /= Rows[Node].Pivot;
  }
  return X;
}

Vector Chain::forward(const Vector &B) const {
  Vector X = B;
  for (unsigned Node : Order) {
    X[Node] /= Rows[Node].Pivot;
    for (Entry E : Rows[Node].Upper)
      X[E.Node] += E.Value * X[Node];
  }
  for (unsigned Node : reverse(Order))
    for (Entry E : Rows[Node].Lower)
      X[E.Node] += E.Value * X[Node];
  return X;
}

/// Probabilities cannot give the scale, so some guesses are taken at their
/// word: those for flow from outside or, where nothing else flows, the largest.
static BitVector chooseHeldLinks(const Region &R) {
  BitVector Held(R.Links.size());
  for (auto [Index, L] : enumerate(R.Links))
    Held[Index] = L.FromOutside && L.Guess.isKnown();
  if (Held.none() &&
      none_of(R.Nodes, [](const Region::Node &N) { return N.Supply; })) {
    auto Largest = max_element(R.Links, [](const auto &A, const auto &B) {
      return A.Guess.valueOr(0) < B.Guess.valueOr(0);
    });
    Held[Largest - R.Links.begin()] = Largest->Guess.isKnown();
  }
  return Held;
}

static Vector divide(const Vector &Top, const Vector &Bottom) {
  Vector Result(Top.size());
  for (auto [Quotient, T, B] : zip(Result, Top, Bottom))
    Quotient = B > 0 ? T / B : 0;
  return Result;
}

Assignment fitProbabilities(const Region &R) {
  constexpr unsigned MaxSteps = 60;

  BitVector Held = chooseHeldLinks(R);
  Vector Supply, Demand;
  for (const Region::Node &N : R.Nodes) {
    Supply.push_back(Real(N.Supply));
    Demand.push_back(Real(N.Demand));
  }
  for (unsigned Index : Held.set_bits()) {
    const Region::Link &L = R.Links[Index];
    Supply[L.To] += L.Guess.value();
    Demand[L.From] += L.Guess.value();
  }

  Chain Walk(R, Held);
  Vector Stop = divide(Demand, Walk.forward(Supply));
  Vector Forward, Backward;
  for (unsigned Step = 0; Step != MaxSteps; ++Step) {
    Backward = Walk.backward(Stop);
    Forward = Walk.forward(divide(Supply, Backward));
    Real Missed = 0;
    for (auto [Arrivals, Worth, Wanted] : zip(Forward, Stop, Demand))
      Missed += std::abs((Arrivals * Worth) - Wanted);
    if (Missed < 0.1L)
      break;
    Stop = divide(Demand, Forward);
  }

  Assignment Values;
  Values.reserve(R.Links.size());
  for (auto [Index, L] : enumerate(R.Links)) {
    Real Flow = Held[Index] ? L.Guess.value()
                            : Forward[L.From] * L.Chance * Backward[L.To];
    Values.push_back(
        std::isfinite(Flow) ? Wide(std::min(Flow + 0.5L, Real(MaxCount))) : 0);
  }
  return Values;
}

} // namespace flowkeep
