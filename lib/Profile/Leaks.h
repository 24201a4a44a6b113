/// \file
/// Where flow can end or begin in the middle of a block.

#ifndef FLOWKEEP_LIB_PROFILE_LEAKS_H
#define FLOWKEEP_LIB_PROFILE_LEAKS_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/IR/Instructions.h"

namespace flowkeep {

using InstRange = llvm::iterator_range<llvm::BasicBlock::const_iterator>;

/// Whether \p I may fail to hand control on exactly once, going by attributes.
bool mayLeak(const llvm::Instruction &I);

/// Whether \p I is known to return more often than it is called.
bool returnsTwice(const llvm::Instruction &I);

/// Whether every exception enters the landing pad of \p Invoke. One that no
/// clause catches passes the pad by, and so leaks.
bool landsEveryException(const llvm::InvokeInst &Invoke);

/// Divides the counts of a block between its two halves.
std::pair<BlockCounts, BlockCounts> cutBlock(const BlockCounts &Whole,
                                             InstRange Head, InstRange Tail);

/// For a profile that says nothing of leaks. Flow that gets to where no exit
/// can be reached must leak there, so those leaks become unknown; all others
/// stay zero.
void openUnavoidableLeaks(FunctionProfile &P);

} // namespace flowkeep

#endif
