/// \file
/// clang -O2 -fprofile-use=app.profdata -fpass-plugin=FlowKeep.so
/// -Rpass=block-placement
///
/// Orders machine blocks for few taken jumps. It runs after LLVM's own
/// placement, whose tail duplication it keeps, and nothing reorders blocks
/// after it.

#ifndef FLOWKEEP_LIB_CODEGEN_PLACEMENT_H
#define FLOWKEEP_LIB_CODEGEN_PLACEMENT_H

namespace llvm {
class Function;
class TargetPassConfig;
} // namespace llvm

namespace flowkeep {

/// The functions that `block-placement` has marked are, and with
/// \p AllProfiled every other that ran.
bool isPlaced(const llvm::Function &F, bool AllProfiled);

void addMachinePlacement(llvm::TargetPassConfig &Passes, bool AllProfiled);

} // namespace flowkeep

#endif
