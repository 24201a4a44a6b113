/// \file
/// The random walk that the priors of a region describe.

#ifndef FLOWKEEP_LIB_FLOW_MARKOVCHAIN_H
#define FLOWKEEP_LIB_FLOW_MARKOVCHAIN_H

#include "Flow/Incidence.h"
#include "Flow/Region.h"

namespace flowkeep {

/// The matrix I - P, as sparse LU factors. Eliminating nodes in post-order
/// fills a row with the headers of its loops and no more.
class MarkovChain {
public:
  using Real = long double;
  using Vector = std::vector<Real>;

  explicit MarkovChain(const Region &R);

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
    llvm::SmallVector<Entry, 2> Lower;
    llvm::SmallVector<Entry, 1> Upper;
    Real Pivot = 1;
  };

  void orderNodes(const Incidence &Ends);

  std::vector<unsigned> Order;
  std::vector<Row> Rows;
};

} // namespace flowkeep

#endif
