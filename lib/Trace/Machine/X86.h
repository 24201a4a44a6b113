/// \file
/// Tracing for x86-64. LLVM does not install the target's own headers, so
/// opcodes, registers and operand flags are found by name.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_X86_H
#define FLOWKEEP_LIB_TRACE_MACHINE_X86_H

#include "Trace/Machine/TraceTarget.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInstPrinter.h"

namespace flowkeep {

class X86Tracing : public TraceTarget {
public:
  explicit X86Tracing(const llvm::TargetMachine &TM);

  llvm::SmallVector<MachineAccess, 2>
  accessesOf(llvm::MachineInstr &MI) override;
  std::optional<int64_t>
  stackChange(const llvm::MachineInstr &MI) const override;

  llvm::MCPhysReg stackPointer() const override { return RSP; }
  llvm::MCPhysReg flags() const override { return reg("EFLAGS"); }
  llvm::ArrayRef<llvm::MCPhysReg> scratchRegisters() const override {
    return Scratch;
  }

  void insertProbe(const MachineProbe &Probe, uint64_t Header) const override;

private:
  /// The operands of an address.
  enum : uint8_t { Base, Scale, Index, Displacement, Segment, AddressSize };
  class ProbeWriter;

  llvm::MCPhysReg reg(llvm::StringRef Name) const { return Registers.at(Name); }
  llvm::StringRef nameOf(const llvm::MachineInstr &MI) const;
  static unsigned operandFlag(const llvm::MachineInstr &MI,
                              llvm::StringRef Name);
  /// The address that is in \p Register.
  static MachineWord wordOf(llvm::MCRegister Register);

  void addOperandAccesses(llvm::MachineInstr &MI, unsigned First,
                          llvm::SmallVectorImpl<MachineAccess> &Found);
  void addImplicitAccesses(const llvm::MachineInstr &MI,
                           llvm::SmallVectorImpl<MachineAccess> &Found) const;
  bool canRecord(const llvm::MachineInstr &MI,
                 const MachineWord &Address) const;
  unsigned operandSize(const llvm::MachineInstr &MI);

  const llvm::TargetMachine &TM;
  llvm::StringMap<unsigned> Opcodes;
  llvm::StringMap<llvm::MCPhysReg> Registers;
  llvm::MCPhysReg RSP;
  llvm::SmallVector<llvm::MCPhysReg> Scratch;
  std::unique_ptr<llvm::MCInstPrinter> IntelSyntax;
  /// By opcode.
  llvm::DenseMap<unsigned, unsigned> OperandSizes;
};

} // namespace flowkeep

#endif
