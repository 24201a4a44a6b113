/// \file
/// Numbers the acyclic paths of a CFG from zero, without gaps (Ball and Larus,
/// "Efficient path profiling", 1996).
///
/// Some edges are *cut*: the back edges, those into blocks where a path must
/// start, and those into a block from which there would be too many paths. A
/// path starts at the entry or at the target of a cut edge, and ends with a cut
/// edge or in a block without successors.

#ifndef FLOWKEEP_LIB_FLOW_PATHNUMBERING_H
#define FLOWKEEP_LIB_FLOW_PATHNUMBERING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <optional>
#include <vector>

namespace flowkeep {

struct NumberedPath {
  /// Of `Blocks[I]`, the path takes successor `Successors[I]`. If it ends with
  /// a cut edge it has as many successors as blocks, and else one fewer.
  llvm::SmallVector<unsigned, 16> Blocks;
  llvm::SmallVector<unsigned, 16> Successors;
};

/// Stored profiles depend on the numbers, so the method may never change.
class PathNumbering {
public:
  /// Block 0 is the entry. \p MustStart is by block.
  PathNumbering(
      unsigned NumBlocks,
      llvm::function_ref<llvm::ArrayRef<unsigned>(unsigned)> Successors,
      const llvm::BitVector &MustStart);

  uint64_t size() const { return Size; }
  /// \p Number must be less than size().
  void decode(uint64_t Number, NumberedPath &Path) const;

  /// A path's number is that of its start, plus the steps of its edges.
  struct Arc {
    unsigned Target;
    bool IsCut = false;
    uint64_t Step = 0;
  };
  llvm::ArrayRef<Arc> arcsOf(unsigned Block) const { return Arcs[Block]; }
  std::optional<uint64_t> startOf(unsigned Block) const;
  /// The blocks that the entry reaches. Only cut edges lead backwards in it.
  llvm::ArrayRef<unsigned> order() const { return Order; }

private:
  std::vector<llvm::SmallVector<Arc, 2>> Arcs;
  std::vector<unsigned> Order;
  /// Each block that paths start at, and its first number. Both ascend.
  std::vector<std::pair<unsigned, uint64_t>> Starts;
  uint64_t Size = 0;
};

} // namespace flowkeep

#endif
