/// \file
/// How many bytes machine code will take.

#ifndef FLOWKEEP_LIB_CODEGEN_SIZES_H
#define FLOWKEEP_LIB_CODEGEN_SIZES_H

#include <cstdint>
#include <memory>

namespace llvm {
class MCCodeEmitter;
class MachineBasicBlock;
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace flowkeep {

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
