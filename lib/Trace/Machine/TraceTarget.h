/// \file
/// All that machine-level tracing needs to know of a processor. Each has a
/// folder here, and one in runtime/Trace.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_TRACETARGET_H
#define FLOWKEEP_LIB_TRACE_MACHINE_TRACETARGET_H

#include "Trace/Machine/FrameRules.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/MachineBasicBlock.h"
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
  /// The access happens if this has the bit.
  MachineWord Condition = {};
  unsigned ConditionBit = 0;
  /// Its words are read after the instruction, by a probe of its own.
  bool IsRecordedAfter = false;
};

struct MachineProbe {
  /// It goes before this, or after it, and must not affect it.
  llvm::MachineInstr *Point = nullptr;
  bool IsAfter = false;
  llvm::SmallVector<MachineWord, 2> Words;
  /// The registers to use, and those of them whose values must be kept.
  llvm::SmallVector<llvm::MCPhysReg, 3> Scratch;
  llvm::SmallVector<llvm::MCPhysReg, 3> Saved;
  bool FlagsAreLive = true;
  FrameRule Frame;
};

struct ProbeRegisters {
  llvm::MCPhysReg StackPointer = 0;
  /// If probes change the flags, they go where those are dead.
  llvm::MCPhysReg Flags = 0;
  /// A probe takes `NumNeeded` of these.
  llvm::SmallVector<llvm::MCPhysReg> Scratch;
  unsigned NumNeeded = 0;
};

class TraceTarget {
public:
  virtual ~TraceTarget() = default;

  /// Comes before the other calls for each function.
  virtual void beginFunction(llvm::MachineFunction &) {}
  /// In the order in which they happen. It may pin \p MI to one form, or give
  /// it a label.
  virtual llvm::SmallVector<MachineAccess, 2>
  accessesOf(llvm::MachineInstr &MI) = 0;
  /// For an instruction that moves the stack pointer, by how much, if that is
  /// known.
  virtual std::optional<int64_t> stackChange(const llvm::MachineInstr &MI) = 0;
  /// It may split the block. The code before the point stays in it.
  virtual void insertProbe(const MachineProbe &Probe, uint64_t Header) = 0;

  const ProbeRegisters &registers() const { return Roles; }

protected:
  explicit TraceTarget(const llvm::TargetMachine &TM);

  /// \name Lookups
  /// LLVM does not install the targets' own headers, so these go by name.
  /// @{
  llvm::MCPhysReg reg(llvm::StringRef Name) const { return Registers.at(Name); }
  llvm::StringRef nameOf(const llvm::MachineInstr &MI) const;
  static unsigned operandFlag(const llvm::MachineInstr &MI,
                              llvm::StringRef Name);
  /// @}

  static bool isSpillSlot(const llvm::MachineInstr &MI);

  const llvm::TargetMachine &TM;
  ProbeRegisters Roles;

private:
  llvm::StringMap<llvm::MCPhysReg> Registers;
};

} // namespace flowkeep

#endif
