/// \file
/// The code of an x86-64 probe, with Room and Temp as its scratch registers:
///
///   reserve: mov   cursor@gottpoff(%rip), Temp
///            mov   $BYTES, Room
///            xadd  Room, %fs:(Temp)
///            test  $FULL, Room
///            jnz   full
///            movl  $LOWER_HALF, (Room)
///            mov   WORD, 8(Room) ...
///            movl  $UPPER_HALF, 4(Room)
///
/// `full` calls the runtime, and jumps back. Whatever is live is pushed around
/// all this, below the red zone.

#include "Format/TraceFormat.h"
#include "Trace/Machine/X86/Tracing.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

class X86Tracing::ProbeWriter {
public:
  ProbeWriter(const X86Tracing &X86, const MachineProbe &Probe)
      : X86(X86), Probe(Probe), Point(*Probe.Point), MF(*Point.getMF()),
        Target(*MF.getSubtarget().getInstrInfo()), Room(Probe.Scratch[0]),
        Temp(Probe.Scratch[1]), Saved(Probe.Saved) {}

  void write(uint64_t Header) {
    MachineBasicBlock &Head = *Point.getParent();
    MachineBasicBlock &Reserve = addBlock(std::next(Head.getIterator()));
    MachineBasicBlock &Rest = addBlock(std::next(Reserve.getIterator()));
    // Nothing falls out of the end of a section.
    auto End = MF.hasBBSections() ? Rest.getIterator() : MF.end();
    while (End != MF.end() && End->getSectionID() == Head.getSectionID())
      ++End;
    MachineBasicBlock &Full = addBlock(End);
    Rest.splice(Rest.end(), &Head, Point.getIterator(), Head.end());
    Rest.transferSuccessors(&Head);
    Head.addSuccessor(&Reserve, BranchProbability::getOne());
    Reserve.addSuccessor(&Rest, BranchProbability::getOne());
    Reserve.addSuccessor(&Full, BranchProbability::getZero());
    Full.addSuccessor(&Reserve, BranchProbability::getOne());

    moveTo(Head, Head.end());
    save();
    moveTo(Reserve, Reserve.end());
    reserve(Full);
    moveTo(Rest, Point.getIterator());
    fill(Header);
    restore();
    endLabels();
    moveTo(Full, Full.end());
    refill(Reserve);
    endLabels();

    if (MF.getRegInfo().tracksLiveness())
      for (MachineBasicBlock *New : {&Rest, &Reserve, &Full}) {
        LivePhysRegs Live;
        computeAndAddLiveIns(Live, *New);
      }
  }

private:
  static constexpr int RedZone = 128, SlotSize = 8;

  MachineBasicBlock &addBlock(MachineFunction::iterator Before) {
    MachineBasicBlock *New =
        MF.CreateMachineBasicBlock(Point.getParent()->getBasicBlock());
    New->setSectionID(Point.getParent()->getSectionID());
    MF.insert(Before, New);
    return *New;
  }

  void moveTo(MachineBasicBlock &MBB, MachineBasicBlock::iterator Before) {
    Block = &MBB;
    At = Before;
  }

  /// Local labels around a probe tell its accesses from the program's.
  MachineInstrBuilder emit(StringRef Opcode) {
    MachineInstrBuilder New =
        BuildMI(*Block, At, Point.getDebugLoc(),
                Target.get(X86.Opcodes.at(Opcode)))
            .setMIFlags(Point.getFlags() & (MachineInstr::FrameSetup |
                                            MachineInstr::FrameDestroy));
    if (!std::exchange(Last, New))
      New->setPreInstrSymbol(
          MF, MF.getContext().createNamedTempSymbol("flowkeep_probe"));
    return New;
  }
  void endLabels() {
    std::exchange(Last, nullptr)
        ->setPostInstrSymbol(
            MF, MF.getContext().createNamedTempSymbol("flowkeep_resume"));
  }

  static MachineWord at(MCRegister Pointer, int64_t Offset,
                        MCRegister InSegment = {}) {
    MachineWord Address = wordOf(Pointer);
    Address[Displacement].setImm(Offset);
    Address[Segment] = MachineOperand::CreateReg(InSegment, /*isDef=*/false);
    return Address;
  }

  void noteStack(int Grown) {
    if (Probe.Frame.IsByStackPointer)
      BuildMI(*Block, At, DebugLoc(), Target.get(TargetOpcode::CFI_INSTRUCTION))
          .addCFIIndex(MF.addFrameInst(
              MCCFIInstruction::createAdjustCfaOffset(nullptr, Grown)));
  }

  /// With `lea`, which leaves the flags alone.
  void growStack(int Bytes) {
    emit("LEA64r").addDef(X86.RSP).add(at(X86.RSP, -Bytes));
    noteStack(Bytes);
  }

  int depth() const {
    int Slots = int(Saved.size()) + Probe.FlagsAreLive;
    return Slots ? RedZone + (SlotSize * Slots) : 0;
  }

  void save() {
    if (depth())
      growStack(RedZone);
    // Only a part of a register may have been set.
    for (MCPhysReg Register : Saved) {
      emit("PUSH64r").addReg(Register, RegState::Undef);
      noteStack(SlotSize);
    }
    if (Probe.FlagsAreLive) {
      for (MachineOperand &Use : emit("PUSHF64")->all_uses())
        Use.setIsUndef(Use.getReg() != X86.RSP);
      noteStack(SlotSize);
    }
  }

  void restore() {
    if (Probe.FlagsAreLive) {
      emit("POPF64");
      noteStack(-SlotSize);
    }
    for (MCPhysReg Register : reverse(Saved)) {
      emit("POP64r").addDef(Register);
      noteStack(-SlotSize);
    }
    if (depth())
      growStack(-RedZone);
  }

  void reserve(MachineBasicBlock &Full) {
    constexpr unsigned NotEqual = 5;
    MachineWord Cursor = wordOf(X86.reg("RIP"));
    Cursor[Displacement] = MachineOperand::CreateES(
        "__flowkeep_trace_cursor", operandFlag(Point, "x86-gottpoff"));
    emit("MOV64rm").addDef(Temp).add(Cursor);
    emit("MOV64ri32")
        .addDef(Room)
        .addImm(SlotSize * int64_t(1 + Probe.Words.size()));
    emit("XADD64rm").addDef(Room).addReg(Room).add(at(Temp, 0, X86.reg("FS")));
    emit("TEST64ri32").addReg(Room).addImm(FlowKeepBufferBytes);
    emit("JCC_1").addMBB(&Full).addImm(NotEqual);
  }

  /// Returns the register that has it.
  Register compute(MachineWord Word) {
    Register InSegment = Word[Segment].getReg();
    Word[Segment] = MachineOperand::CreateReg(0, /*isDef=*/false);
    MachineOperand &Constant = Word[Displacement];
    if (Word[Base].getReg() == X86.RSP && Constant.isImm())
      Constant.setImm(depth());
    else if (Word[Base].getReg() == X86.RSP)
      Constant.setOffset(Constant.getOffset() + depth());
    if (Word[Base].getReg() && !Word[Base].isUndef() && !Word[Index].getReg() &&
        !InSegment && Constant.isImm() && !Constant.getImm())
      return Word[Base].getReg();
    emit("LEA64r").addDef(Temp).add(Word);
    // By the ABI, a thread's segment starts with its own address.
    if (InSegment)
      emit("ADD64rm").addDef(Temp).addReg(Temp).add(at({}, 0, InSegment));
    return Temp;
  }

  void fill(uint64_t Header) {
    emit("MOV32mi").add(at(Room, 0)).addImm(int32_t(Lo_32(Header)));
    for (auto [Number, Word] : enumerate(Probe.Words)) {
      Register Value = compute(Word);
      emit("MOV64mr")
          .add(at(Room, SlotSize * int64_t(1 + Number)))
          .addReg(Value);
    }
    emit("MOV32mi").add(at(Room, 4)).addImm(int32_t(Hi_32(Header)));
  }

  void refill(MachineBasicBlock &Reserve) {
    if (!depth())
      growStack(RedZone);
    emit("CALL64pcrel32").addExternalSymbol("__flowkeep_trace_refill_v1");
    if (!depth())
      growStack(-RedZone);
    emit("JMP_1").addMBB(&Reserve);
  }

  const X86Tracing &X86;
  const MachineProbe &Probe;
  MachineInstr &Point;
  MachineFunction &MF;
  const TargetInstrInfo &Target;
  MCPhysReg Room;
  MCPhysReg Temp;
  ArrayRef<MCPhysReg> Saved;

  MachineBasicBlock *Block = nullptr;
  MachineBasicBlock::iterator At;
  /// The last instruction since the opening label.
  MachineInstr *Last = nullptr;
};

void X86Tracing::insertProbe(const MachineProbe &Probe, uint64_t Header) {
  ProbeWriter(*this, Probe).write(Header);
}

} // namespace flowkeep
