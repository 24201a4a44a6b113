/// \file
/// A jump into the middle of a path can be saved by copying the blocks from
/// there on, up to one after which most flow jumps anyway.

#ifndef FLOWKEEP_LIB_LAYOUT_TAILS_H
#define FLOWKEEP_LIB_LAYOUT_TAILS_H

#include "Layout/MachineGraph.h"

namespace flowkeep {

/// \p Next is a cover of \p Blocks. Copies the tails that are worth most, takes
/// their size out of \p Options, and returns whether there were any.
bool copyTails(MachineGraph &Blocks, llvm::ArrayRef<unsigned> Next,
               CopyBudget &Options, std::vector<LayoutPlan::Copy> &Copies);

} // namespace flowkeep

#endif
