/// \file
/// Lays out machine code so that few jumps are taken.
///
/// Each block can fall into one successor and be fallen into by one
/// predecessor, and every other way out is a taken jump. So the best order is a
/// heaviest cover of the CFG by paths. Short hot tails are then copied, where
/// that frees a jump, and the paths are put in order by the ext-TSP score.

#ifndef FLOWKEEP_LIB_LAYOUT_MACHINEGRAPH_H
#define FLOWKEEP_LIB_LAYOUT_MACHINEGRAPH_H

#include "flowkeep/Layout/Layout.h"
#include "llvm/ADT/SmallVector.h"

namespace flowkeep {

struct MachineBlock {
  struct Exit {
    unsigned To;
    uint64_t Count;
    /// False for a jump table's, and for an exception's.
    bool CanFallThrough;
  };

  uint64_t Size = 0;
  uint64_t Count = 0;
  /// At most one to each block.
  llvm::SmallVector<Exit, 2> Exits;
  bool CanCopy = false;
  /// At most one block is the prologue. Those that need it are placed after it.
  bool IsPrologue = false;
  bool NeedsPrologue = false;
};

/// Block 0 is the entry.
using MachineGraph = std::vector<MachineBlock>;

struct CopyBudget {
  /// Copies may add this many bytes, if each byte saves this many jumps.
  uint64_t CopyBytes = 0;
  double LeastGainPerByte = 1;
};

struct LayoutPlan {
  /// A new block, which takes over the edge from `From` to `Of`. It gets the
  /// next free number, and the exits that `Of` has at that time.
  struct Copy {
    unsigned Of;
    unsigned From;
  };
  std::vector<Copy> Copies;
  /// It ends with the blocks that never ran, in their given order, except for
  /// a prologue that is needed earlier.
  BlockOrder Order;
  /// No order of these blocks takes fewer jumps.
  double LeastTaken = 0;
};

/// Adds the copies to \p Blocks. The work is bounded, and near linear.
LayoutPlan planLayout(MachineGraph &Blocks, const CopyBudget &Options);

double takenJumps(const MachineGraph &Blocks, llvm::ArrayRef<uint64_t> Order);

} // namespace flowkeep

#endif
