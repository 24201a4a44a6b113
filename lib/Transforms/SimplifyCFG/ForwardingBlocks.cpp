/// \file
/// Removes the empty blocks that jump to a block.

#include "Transforms/SimplifyCFG/Folds.h"

using namespace llvm;

namespace flowkeep {

bool removeForwardingBlocks(BasicBlock &BB, FoldContext &C) {
  bool AbsorbsHeader = false;
  bool Changed = C.Editor.removeForwarders(BB, [&](BasicBlock &Empty) {
    // Loop passes want a loop's single preheader and single latch.
    bool ShapesLoop = C.isLoopHeader(Empty) || C.isLoopHeader(BB);
    if (C.Options.NeedCanonicalLoop && ShapesLoop &&
        Empty.hasNPredecessorsOrMore(2))
      return false;
    AbsorbsHeader |= C.isLoopHeader(Empty);
    return true;
  });
  if (Changed && AbsorbsHeader)
    C.LoopHeaders.insert(BB.getNumber());
  return Changed;
}

} // namespace flowkeep
