/// \file
/// Mends the probabilities that instruction selection gives to machine
/// branches.
///
/// A switch becomes a tree of tests and tables, and an `and` or `or` a row of
/// branches. LLVM halves probabilities among them, so that the flow to each
/// successor no longer adds up to its count. The solver restores that, nearest
/// to LLVM's guess, before register allocation and tail duplication read the
/// probabilities. Expansions.h has the repairs for branches that the IR does
/// not have.

#ifndef FLOWKEEP_LIB_CODEGEN_LOWERING_H
#define FLOWKEEP_LIB_CODEGEN_LOWERING_H

#include "flowkeep/Flow/SolverOptions.h"

namespace llvm {
class TargetPassConfig;
} // namespace llvm

namespace flowkeep {

/// It works on the functions that placement will.
void addLoweringRepair(llvm::TargetPassConfig &Passes, bool AllProfiled,
                       const SolverOptions &Options);

} // namespace flowkeep

#endif
