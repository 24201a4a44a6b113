/// \file
/// Moves the blocks that never ran out of their function, into a section that
/// the linker puts apart. The other blocks keep the order that placement gave
/// them. LLVM's own splitter also moves blocks that ran seldom, which costs two
/// taken jumps each time that they do.

#ifndef FLOWKEEP_LIB_CODEGEN_SPLITTING_H
#define FLOWKEEP_LIB_CODEGEN_SPLITTING_H

namespace llvm {
class TargetMachine;
class TargetPassConfig;
} // namespace llvm

namespace flowkeep {

/// On the targets that it supports, it takes the place of LLVM's splitter.
void addSplitting(llvm::TargetPassConfig &Passes, llvm::TargetMachine &TM);

} // namespace flowkeep

#endif
