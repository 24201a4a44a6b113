#include "CodeGen/Sizes.h"
#include "CodeGen/Tuning.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

bool hasX86Encoding(const MachineInstr &MI) {
  // The bits of TSFlags that give the form of encoding.
  constexpr uint64_t FormMask = 127;
  return !MI.isPseudo() && (MI.getDesc().TSFlags & FormMask);
}

MCInst roughlyLower(const MachineInstr &MI) {
  MCInst Lowered;
  Lowered.setOpcode(MI.getOpcode());
  for (const MachineOperand &Operand : MI.explicit_operands())
    if (Operand.isReg())
      Lowered.addOperand(MCOperand::createReg(Operand.getReg()));
    else if (Operand.isImm())
      Lowered.addOperand(MCOperand::createImm(Operand.getImm()));
    else if (!Operand.isRegMask())
      Lowered.addOperand(MCOperand::createExpr(
          MCConstantExpr::create(0, MI.getMF()->getContext())));
  return Lowered;
}

Sizes::Sizes(const MachineFunction &MF) {
  const TargetMachine &TM = MF.getTarget();
  if (TM.getTargetTriple().isX86())
    Encoder.reset(TM.getTarget().createMCCodeEmitter(*TM.getMCInstrInfo(),
                                                     MF.getContext()));
}

Sizes::~Sizes() = default;

unsigned Sizes::of(const MachineInstr &MI) const {
  const MachineFunction &MF = *MI.getMF();
  if (MI.isMetaInstruction())
    return 0;
  if (!Encoder) {
    unsigned Size = MF.getSubtarget().getInstrInfo()->getInstSizeInBytes(MI);
    return Size == ~0U ? PlacementTuning::TypicalSize : Size;
  }
  if (!hasX86Encoding(MI))
    return MI.isReturn() && !MI.isCall() ? 1 : PlacementTuning::TypicalSize;

  MCInst Lowered = roughlyLower(MI);
  SmallVector<char, 16> Bytes;
  SmallVector<MCFixup, 2> Fixups;
  Encoder->encodeInstruction(Lowered, Bytes, Fixups, MF.getSubtarget());
  // The printer picks the form with a one-byte immediate, where that fits.
  constexpr unsigned Narrowing = 3;
  const MCOperand *Last =
      Lowered.size() ? &Lowered.getOperand(Lowered.size() - 1) : nullptr;
  bool Narrows =
      Last && Last->isImm() && isInt<8>(Last->getImm()) &&
      !MI.isMoveImmediate() && MI.getNumImplicitOperands() &&
      Bytes.size() > 4 &&
      int32_t(support::endian::read32le(Bytes.end() - 4)) == Last->getImm();
  return Bytes.size() - (Narrows ? Narrowing : 0);
}

uint64_t Sizes::of(const MachineBasicBlock &MBB) const {
  uint64_t Total = 0;
  for (const MachineInstr &MI : MBB)
    Total += of(MI);
  return Total;
}

} // namespace flowkeep
