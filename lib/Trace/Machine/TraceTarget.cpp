#include "Trace/Machine/TraceTarget.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

TraceTarget::TraceTarget(const TargetMachine &TM) : TM(TM) {
  for (unsigned Number : seq(TM.getMCRegisterInfo()->getNumRegs()))
    Registers[TM.getMCRegisterInfo()->getName(Number)] = Number;
}

StringRef TraceTarget::nameOf(const MachineInstr &MI) const {
  return TM.getMCInstrInfo()->getName(MI.getOpcode());
}

unsigned TraceTarget::operandFlag(const MachineInstr &MI, StringRef Name) {
  const TargetInstrInfo &Target = *MI.getMF()->getSubtarget().getInstrInfo();
  for (auto Flags : {Target.getSerializableDirectMachineOperandTargetFlags(),
                     Target.getSerializableBitmaskMachineOperandTargetFlags()})
    for (auto [Flag, Own] : Flags)
      if (Name == Own)
        return Flag;
  llvm_unreachable("the target has no such flag");
}

bool TraceTarget::isSpillSlot(const MachineInstr &MI) {
  return any_of(MI.memoperands(), [&](const MachineMemOperand *Memory) {
    const auto *Slot = dyn_cast_if_present<FixedStackPseudoSourceValue>(
        Memory->getPseudoValue());
    return Slot && MI.getMF()->getFrameInfo().isSpillSlotObjectIndex(
                       Slot->getFrameIndex());
  });
}

} // namespace flowkeep
