/// \file
/// Tracing for x86-64.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_X86_TRACING_H
#define FLOWKEEP_LIB_TRACE_MACHINE_X86_TRACING_H

#include "Trace/Machine/TraceTarget.h"
#include "llvm/MC/MCInstPrinter.h"

namespace flowkeep {

class X86Tracing : public TraceTarget {
public:
  explicit X86Tracing(const llvm::TargetMachine &TM);

  llvm::SmallVector<MachineAccess, 2>
  accessesOf(llvm::MachineInstr &MI) override;
  std::optional<int64_t> stackChange(const llvm::MachineInstr &MI) override;
  void insertProbe(const MachineProbe &Probe, uint64_t Header) override;

private:
  /// The operands of an address.
  enum : uint8_t { Base, Scale, Index, Displacement, Segment, AddressSize };
  class ProbeWriter;

  /// The address that is in \p Register.
  static MachineWord wordOf(llvm::MCRegister Register);

  void addOperandAccesses(llvm::MachineInstr &MI, unsigned First,
                          llvm::SmallVectorImpl<MachineAccess> &Found);
  void addImplicitAccesses(const llvm::MachineInstr &MI,
                           llvm::SmallVectorImpl<MachineAccess> &Found) const;
  bool canRecord(const llvm::MachineInstr &MI,
                 const MachineWord &Address) const;
  unsigned operandSize(const llvm::MachineInstr &MI);

  llvm::StringMap<unsigned> Opcodes;
  llvm::MCPhysReg RSP;
  std::unique_ptr<llvm::MCInstPrinter> IntelSyntax;
  /// By opcode.
  llvm::DenseMap<unsigned, unsigned> OperandSizes;
};

} // namespace flowkeep

#endif
