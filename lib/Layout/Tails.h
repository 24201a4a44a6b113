/// \file
/// A jump into the middle of a path can be saved by copying the blocks from
/// there on, up to one after which most flow jumps anyway.

#ifndef FLOWKEEP_LIB_LAYOUT_TAILS_H
#define FLOWKEEP_LIB_LAYOUT_TAILS_H

#include "Layout/Code.h"

namespace flowkeep {

/// \p Next is a cover of \p Blocks. Copies the tails that are worth most, takes
/// their size out of \p Options, and returns whether there were any.
bool copyTails(Code &Blocks, llvm::ArrayRef<unsigned> Next,
               CodeOptions &Options, std::vector<CodePlan::Copy> &Copies);

} // namespace flowkeep

#endif
