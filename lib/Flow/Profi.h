/// \file
/// Runs LLVM's profile inference, as a baseline for the solver.

#ifndef FLOWKEEP_LIB_FLOW_PROFI_H
#define FLOWKEEP_LIB_FLOW_PROFI_H

namespace llvm {
struct FlowFunction;
} // namespace llvm

namespace flowkeep {

/// Links the jumps of \p Flow to its blocks, and sets the flow of both.
void runProfi(llvm::FlowFunction &Flow);

} // namespace flowkeep

#endif
