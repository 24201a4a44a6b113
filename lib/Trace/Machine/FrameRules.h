/// \file
/// What a function's unwind table says at each instruction. A probe that moves
/// the stack pointer, or makes a call, has to amend that.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_FRAMERULES_H
#define FLOWKEEP_LIB_TRACE_MACHINE_FRAMERULES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/MC/MCRegister.h"
#include <optional>

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace flowkeep {

struct FrameRule {
  /// Whether the canonical frame address follows from the stack pointer.
  bool IsByStackPointer = false;
  /// Its distance from that register, less any that it has on entry.
  int64_t Offset = 0;
  /// In place of the offset, the function's frame instruction that has a DWARF
  /// expression.
  std::optional<unsigned> Expression;
  /// Whether the return address is still taken from the link register.
  bool UsesLinkRegister = false;
};

/// The rule before each instruction. A function without a table has none.
llvm::DenseMap<const llvm::MachineInstr *, FrameRule>
findFrameRules(const llvm::MachineFunction &MF, llvm::MCRegister StackPointer);

} // namespace flowkeep

#endif
