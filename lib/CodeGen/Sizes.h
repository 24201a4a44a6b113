/// \file
/// How many bytes machine code will take.

#ifndef FLOWKEEP_LIB_CODEGEN_SIZES_H
#define FLOWKEEP_LIB_CODEGEN_SIZES_H

#include <cstdint>
#include <memory>

namespace llvm {
class MCCodeEmitter;
class MCInst;
class MachineBasicBlock;
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace flowkeep {

/// False for a pseudo-instruction.
bool hasX86Encoding(const llvm::MachineInstr &MI);
/// With a zero for each symbol.
llvm::MCInst roughlyLower(const llvm::MachineInstr &MI);

class Sizes {
public:
  explicit Sizes(const llvm::MachineFunction &MF);
  ~Sizes();

  /// A jump counts as short.
  uint64_t of(const llvm::MachineBasicBlock &MBB) const;

private:
  unsigned of(const llvm::MachineInstr &MI) const;

  /// For x86, whose back end does not say: its instructions are encoded.
  std::unique_ptr<llvm::MCCodeEmitter> Encoder;
};

} // namespace flowkeep

#endif
