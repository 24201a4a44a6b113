/// \file
/// Has the linker put the functions that ran together, in an order that comes
/// from their call counts, with no option on the link line.
///
/// Each such function gets a section of its own. lld sorts sections by the call
/// graph in the objects, so every function that ran is put into that graph. GNU
/// ld and gold sort the sections `.text.sorted.*` by name, so the name holds
/// first a class of call counts, and then a place within the module.

#ifndef FLOWKEEP_LIB_CODEGEN_FUNCTIONORDER_H
#define FLOWKEEP_LIB_CODEGEN_FUNCTIONORDER_H

namespace llvm {
class TargetMachine;
class TargetPassConfig;
} // namespace llvm

namespace flowkeep {

void addFunctionOrder(llvm::TargetPassConfig &Passes,
                      const llvm::TargetMachine &TM);

} // namespace flowkeep

#endif
