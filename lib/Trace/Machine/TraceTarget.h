/// \file
/// All that machine-level tracing needs to know of a processor.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_TRACETARGET_H
#define FLOWKEEP_LIB_TRACE_MACHINE_TRACETARGET_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
#include <memory>
#include <optional>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace flowkeep {

/// A value that a probe can compute from registers: the operands of an address,
/// in the target's own form. Empty for none.
using MachineWord = llvm::SmallVector<llvm::MachineOperand, 5>;

struct MachineAccess {
  unsigned Kind;
  bool IsWrite = false;
  /// The address is `Base`, as it is before the instruction, plus `Offset`.
  MachineWord Base = {};
  int64_t Offset = 0;
  unsigned Size = 0;
  /// How often a string instruction repeats.
  MachineWord Repeats = {};
};

struct MachineProbe {
  /// It goes before this, which it must not affect.
  llvm::MachineInstr *Point = nullptr;
  llvm::SmallVector<MachineWord, 2> Words;
  /// Scratch registers that are not in `Words`, with those that are dead first.
  llvm::SmallVector<llvm::MCPhysReg> Scratch;
  unsigned NumDead = 0;
  bool FlagsAreLive = true;
  /// Whether the unwinder must be told when the stack pointer moves.
  bool UnwindsByStackPointer = false;
};

class TraceTarget {
public:
  /// Null if the processor is not supported.
  static std::unique_ptr<TraceTarget> create(const llvm::TargetMachine &TM);
  virtual ~TraceTarget() = default;

  /// In the order in which they happen. It may pin \p MI to a form that the
  /// linker cannot relax.
  virtual llvm::SmallVector<MachineAccess, 2>
  accessesOf(llvm::MachineInstr &MI) = 0;
  /// For an instruction that moves the stack pointer, by how much, if that is
  /// known.
  virtual std::optional<int64_t>
  stackChange(const llvm::MachineInstr &MI) const = 0;

  virtual llvm::MCPhysReg stackPointer() const = 0;
  /// The register that is dear to save, so that probes go where it is dead.
  virtual llvm::MCPhysReg flags() const = 0;
  /// A probe takes two of these.
  virtual llvm::ArrayRef<llvm::MCPhysReg> scratchRegisters() const = 0;

  /// Splits the block. The code before the point stays in it.
  virtual void insertProbe(const MachineProbe &Probe,
                           uint64_t Header) const = 0;
};

} // namespace flowkeep

#endif
