/// \file
/// A machine function as lib/Layout sees it, and the way back.

#ifndef FLOWKEEP_LIB_CODEGEN_MACHINECODE_H
#define FLOWKEEP_LIB_CODEGEN_MACHINECODE_H

#include "Layout/MachineGraph.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class MachineBasicBlock;
class MachineBlockFrequencyInfo;
class MachineFunction;
class ProfileSummaryInfo;
} // namespace llvm

namespace flowkeep {

class MachineCode {
public:
  /// Returns false if moving the blocks of \p MF could break its unwinding.
  static bool canReorder(const llvm::MachineFunction &MF);

  MachineCode(llvm::MachineFunction &MF,
              const llvm::MachineBlockFrequencyInfo &Frequencies,
              llvm::ProfileSummaryInfo &Summary);

  /// Makes the copies, moves the blocks and mends their jumps. `Blocks` must
  /// have been through planLayout().
  void apply(const LayoutPlan &Plan);

  /// Aligns the loops of \p Order that run at least \p Hot times, and no
  /// others.
  void alignLoops(llvm::ArrayRef<uint64_t> Order, uint64_t Hot);

  MachineGraph Blocks;

private:
  void markPrologue();
  void copy(const LayoutPlan::Copy &Wanted);
  void mendJumps(llvm::MachineBasicBlock &MBB, const MachineBlock &Counts);

  llvm::MachineFunction &MF;
  /// The machine blocks of each of `Blocks`. There are several where one falls
  /// into the next by a branch that the target cannot rewrite.
  std::vector<llvm::SmallVector<llvm::MachineBasicBlock *, 1>> Runs;
};

} // namespace flowkeep

#endif
