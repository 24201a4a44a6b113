/// \file
/// A sparse symmetric linear system with two unknowns at each vertex.
///
/// Vertices are eliminated in order of least degree (Tinney and Walker, 1967),
/// which fills in little on a control-flow graph. The order is found once, and
/// the system can then be solved for many sets of values.

#ifndef FLOWKEEP_LIB_FLOW_BLOCKSYSTEM_H
#define FLOWKEEP_LIB_FLOW_BLOCKSYSTEM_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <array>
#include <vector>

namespace flowkeep {

class BlockSystem {
public:
  using Vector = std::array<double, 2>;
  using Matrix = std::array<Vector, 2>;

  explicit BlockSystem(unsigned NumVertices);

  /// Names the block that couples two vertices, which may be the same. Its rows
  /// belong to the lesser one.
  unsigned couple(unsigned A, unsigned B);
  /// To be called once all vertices are coupled. Returns false if solving would
  /// take more than \p MaxWork block operations.
  bool plan(size_t MaxWork);

  Matrix &at(unsigned Block) { return Values[Block]; }
  /// Replaces the right-hand side \p X by the solution, and all blocks by zero.
  void solve(std::vector<Vector> &X);

private:
  struct Neighbour {
    unsigned Vertex;
    unsigned Block;
  };
  /// With the rows of \p Vertex.
  Matrix rowsOf(unsigned Vertex, Neighbour Other) const;

  llvm::DenseMap<std::pair<unsigned, unsigned>, unsigned> Blocks;
  /// The first are those on the diagonal.
  std::vector<Matrix> Values;
  /// After plan(), only those that are eliminated later, in ascending order.
  std::vector<llvm::SmallVector<Neighbour, 4>> Neighbours;
  std::vector<unsigned> Order;
  /// The blocks that elimination updates, in the order that it does.
  std::vector<unsigned> Updates;
};

} // namespace flowkeep

#endif
