/// \file
/// What each of LLVM's AArch64 opcodes does to memory.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_AARCH64_OPCODES_H
#define FLOWKEEP_LIB_TRACE_MACHINE_AARCH64_OPCODES_H

#include <cstdint>

namespace llvm {
class MCInstrInfo;
class MCRegisterInfo;
} // namespace llvm

namespace flowkeep {

struct AArch64Form {
  enum ModeT : uint8_t {
    NoAccess,
    /// It has accesses that a probe cannot work out.
    Unknown,
    /// [base], and then perhaps a change of the base.
    Base,
    /// [base, #immediate * Scale], or the same with `!`.
    Immediate,
    /// [base], #immediate * Scale
    PostIndex,
    /// [base, #-Size]!
    Decrement,
    /// [base, index, extension]
    Indexed,
    /// A label near the instruction.
    Literal,
    /// The pseudo-instruction that reads a jump table.
    JumpTable,
  };
  ModeT Mode = NoAccess;
  /// In bytes, of all its registers together.
  unsigned Size = 0;
  unsigned Scale = 1;
  bool Reads = false;
  bool Writes = false;
  bool IsAtomic = false;
  bool IsExclusive = false;
  /// The operand that has the base, or the label.
  unsigned Operand = 0;
};

AArch64Form classifyAArch64(unsigned Opcode, const llvm::MCInstrInfo &Opcodes,
                            const llvm::MCRegisterInfo &Registers);

} // namespace flowkeep

#endif
