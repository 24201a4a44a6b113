/// \file
/// The functions that a machine pass must leave alone, because an option or
/// their inline assembly says so.

#ifndef FLOWKEEP_LIB_CODEGEN_EXEMPTIONS_H
#define FLOWKEEP_LIB_CODEGEN_EXEMPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include <cstdint>

namespace llvm {
class Function;
class PassBuilder;
} // namespace llvm

namespace flowkeep {

enum class MachinePass : uint8_t {
  LoweringRepair,
  Placement,
  Splitting,
  FunctionOrder
};

/// Under LTO the machine passes run in the linker, which does not get the
/// compiler's options. This marks each function with the passes that are \p
/// Off.
void registerExemptions(llvm::PassBuilder &Builder,
                        llvm::ArrayRef<MachinePass> Off);

bool isExempt(const llvm::Function &F, MachinePass Pass);

} // namespace flowkeep

#endif
