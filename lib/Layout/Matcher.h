/// \file
/// A heaviest matching of blocks with successors, by shortest augmenting paths.
/// A CFG's edges fall into many small groups that do not compete with each
/// other, and a change means solving just one of those again.

#ifndef FLOWKEEP_LIB_LAYOUT_MATCHER_H
#define FLOWKEEP_LIB_LAYOUT_MATCHER_H

#include "Layout/PathCover.h"
#include "llvm/ADT/BitVector.h"

namespace flowkeep {

class Matcher {
public:
  Matcher(unsigned NumBlocks, llvm::ArrayRef<FallThrough> Edges);

  /// Forbids an edge or allows it again, and matches its group anew.
  void setForbidden(unsigned Edge, bool IsForbidden);
  /// Drops a matched edge, and leaves the rest as it is.
  void cut(unsigned Edge);

  /// The matched edge from each block, or `NoBlock`.
  std::vector<unsigned> Chosen;
  double Weight = 0;
  /// In edges looked at.
  uint64_t Work = 0;

private:
  void solve(unsigned Group);
  void augment(unsigned Source);

  llvm::ArrayRef<FallThrough> Edges;
  llvm::BitVector Forbidden;
  std::vector<llvm::SmallVector<unsigned, 2>> EdgesFrom;
  std::vector<llvm::SmallVector<unsigned, 2>> SourcesOf; ///< By group.
  std::vector<unsigned> GroupOf;                         ///< By source.
  /// By target: the source that has it, and what others must outbid.
  std::vector<unsigned> Owner;
  std::vector<double> Price;
};

} // namespace flowkeep

#endif
