/// \file
/// Tracing for AArch64.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_AARCH64_TRACING_H
#define FLOWKEEP_LIB_TRACE_MACHINE_AARCH64_TRACING_H

#include "Instrument/Exclusives.h"
#include "Trace/Machine/AArch64/Opcodes.h"
#include "Trace/Machine/TraceTarget.h"

namespace flowkeep {

class AArch64Tracing : public TraceTarget {
public:
  explicit AArch64Tracing(const llvm::TargetMachine &TM);

  void beginFunction(llvm::MachineFunction &MF) override;
  llvm::SmallVector<MachineAccess, 2>
  accessesOf(llvm::MachineInstr &MI) override;
  std::optional<int64_t> stackChange(const llvm::MachineInstr &MI) override;
  void insertProbe(const MachineProbe &Probe, uint64_t Header) override;

private:
  /// The first operand of a word, and then its others. A label is that of an
  /// instruction. The linker fills in or rewrites such an instruction, so the
  /// probe reads it as it runs.
  enum WordKind : uint8_t {
    InRegister, ///< register
    Indexed,    ///< base, index, shift, whether the index is signed
    Relocated,  ///< base, label, shift
    Literal,    ///< label
    Encoding,   ///< label
    Inverted,   ///< register
  };
  class ProbeWriter;

  AArch64Form formOf(const llvm::MachineInstr &MI);
  ExclusiveRole roleOf(const llvm::MachineInstr &MI);
  /// Gives a free register, if there is one, to an exclusive store that throws
  /// its status away.
  void keepStatus(llvm::MachineInstr &Store) const;
  void findExclusiveRegions(llvm::MachineFunction &MF);
  llvm::MachineOperand labelOf(llvm::MachineInstr &MI);
  /// Returns false if a probe cannot work the address out.
  bool findAddress(llvm::MachineInstr &MI, AArch64Form Form,
                   MachineAccess &Access);
  unsigned kindOf(const llvm::MachineInstr &MI, AArch64Form Form) const;
  std::optional<MachineAccess>
  outlinedAtomic(const llvm::MachineInstr &MI) const;
  llvm::SmallVector<MachineAccess, 2> ownAccessesOf(llvm::MachineInstr &MI);

  /// By opcode.
  llvm::DenseMap<unsigned, AArch64Form> Forms;
  /// What lies between an exclusive load and its store. A probe there would
  /// make the store fail for ever.
  llvm::DenseSet<const llvm::MachineInstr *> InRegion;
  /// The stores that end such a region with accesses in it.
  llvm::DenseSet<const llvm::MachineInstr *> EndsUnrecorded;
  unsigned NumLabels = 0;
};

} // namespace flowkeep

#endif
