#include "Trace/Machine/FrameRules.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCDwarf.h"

using namespace llvm;

namespace flowkeep {

static void apply(const MachineFunction &MF, unsigned Index,
                  MCRegister StackPointer, FrameRule &Rule) {
  const MCCFIInstruction &Change = MF.getFrameInstructions()[Index];
  const TargetRegisterInfo &Registers = *MF.getSubtarget().getRegisterInfo();
  auto Names = [&](MCRegister Register) {
    return Change.getRegister() == Registers.getDwarfRegNum(Register, true);
  };
  switch (Change.getOperation()) {
  case MCCFIInstruction::OpDefCfa:
    Rule = {Names(StackPointer), Change.getOffset(), std::nullopt,
            Rule.UsesLinkRegister};
    break;
  case MCCFIInstruction::OpDefCfaRegister:
    Rule.IsByStackPointer = Names(StackPointer);
    break;
  case MCCFIInstruction::OpDefCfaOffset:
    Rule.Offset = Change.getOffset();
    break;
  case MCCFIInstruction::OpAdjustCfaOffset:
    Rule.Offset += Change.getOffset();
    break;
  case MCCFIInstruction::OpEscape:
    // A frame with scalable vectors adds a multiple of their size to a
    // register, which follows the expression's length.
    if (StringRef Bytes = Change.getValues();
        Bytes.size() > 2 && Bytes[0] == dwarf::DW_CFA_def_cfa_expression) {
      Rule.Expression = Index;
      Rule.IsByStackPointer = uint8_t(Bytes[2]) - dwarf::DW_OP_breg0 ==
                              Registers.getDwarfRegNum(StackPointer, true);
    }
    break;
  case MCCFIInstruction::OpOffset:
    Rule.UsesLinkRegister &= !Names(Registers.getRARegister());
    break;
  case MCCFIInstruction::OpRestore:
    Rule.UsesLinkRegister |= Names(Registers.getRARegister());
    break;
  default:
    break;
  }
}

DenseMap<const MachineInstr *, FrameRule>
findFrameRules(const MachineFunction &MF, MCRegister StackPointer) {
  DenseMap<const MachineInstr *, FrameRule> Rules;
  if (!MF.needsFrameMoves())
    return Rules;
  DenseMap<const MachineBasicBlock *, FrameRule> AtEntry{
      {&MF.front(), {true, 0, std::nullopt, true}}};
  for (const MachineBasicBlock *MBB : depth_first(&MF)) {
    FrameRule Rule = AtEntry[MBB];
    for (const MachineInstr &MI : *MBB)
      if (MI.isCFIInstruction())
        apply(MF, MI.getOperand(0).getCFIIndex(), StackPointer, Rule);
      else
        Rules[&MI] = Rule;
    for (const MachineBasicBlock *Succ : MBB->successors())
      AtEntry.try_emplace(Succ, Rule);
  }
  return Rules;
}

} // namespace flowkeep
