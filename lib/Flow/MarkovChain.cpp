#include "Flow/MarkovChain.h"
#include "Flow/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace flowkeep {

void MarkovChain::orderNodes(const Incidence &Ends) {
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

MarkovChain::MarkovChain(const Region &R) : Rows(R.Nodes.size()) {
  constexpr Real LeastPivot = 1e-18L;

  Incidence Ends(R.Nodes.size(), R.Links);
  orderNodes(Ends);
  std::vector<unsigned> Rank(Order.size());
  for (auto [Index, Node] : enumerate(Order))
    Rank[Node] = Index;

  std::map<unsigned, Real> Pending;
  for (unsigned Node : Order) {
    for (const Incidence::End &E : Ends.at(Node))
      if (E.Leaves)
        Pending[Rank[E.Other]] += R.Links[E.Id].Chance;
    Row &This = Rows[Node];
    size_t MaxLower = Pending.size() + FitTuning::MaxLowerFill;
    for (auto [OtherRank, Value] : Pending) {
      unsigned Other = Order[OtherRank];
      if (Other == Node) {
        This.Pivot = std::max(1 - Value, LeastPivot);
      } else if (OtherRank > Rank[Node]) {
        if (This.Upper.size() < FitTuning::MaxUpperEntries)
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

MarkovChain::Vector MarkovChain::backward(const Vector &B) const {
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

MarkovChain::Vector MarkovChain::forward(const Vector &B) const {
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

} // namespace flowkeep
