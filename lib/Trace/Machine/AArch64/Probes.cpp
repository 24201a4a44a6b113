/// \file
/// The code of an AArch64 probe, with Room, Temp and Spare as its scratch
/// registers. None of it changes the flags.
///
///   reserve: Spare = the address of this thread's cursor
///   again:   ldxr  Room, [Spare]
///            add   Room, Room, #BYTES
///            stxr  Temp, Room, [Spare]
///            cbnz  Temp, again
///            sub   Room, Room, #BYTES
///            tbz   Room, #FULL, fill
///            bl    the runtime, with x16, x17 and x30 saved
///            b     reserve
///   fill:    str   LOWER_HALF, [Room]
///            str   WORD, [Room, #8] ...
///            stlr  UPPER_HALF, [Room + 4]
///
/// It is inline assembly, so that it stays within its block. The passes that
/// follow, which relax branches and mend unwind tables, then need know nothing
/// of it.

#include "Format/TraceFormat.h"
#include "Trace/Machine/AArch64/Tracing.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

class AArch64Tracing::ProbeWriter {
public:
  ProbeWriter(AArch64Tracing &Tracing, const MachineProbe &Probe)
      : Tracing(Tracing), Probe(Probe), MBB(*Probe.Point->getParent()),
        MF(*MBB.getParent()),
        At(std::next(MachineBasicBlock::iterator(Probe.Point), Probe.IsAfter)),
        Number(Tracing.NumLabels++), Room(nameOf(Probe.Scratch[0])),
        Temp(nameOf(Probe.Scratch[1])), Spare(nameOf(Probe.Scratch[2])) {}

  /// Local labels around a probe tell its accesses from the program's.
  void write(uint64_t Header) {
    SmallVector<std::string, 3> Saved;
    for (MCPhysReg Register : Probe.Saved)
      Saved.push_back(nameOf(Register));
    label("probe");
    push(Saved);
    reserve();
    refill();
    fill(Header);
    pop(Saved);
    label("resume");
    endAssembly();
  }

private:
  /// Saved registers lie below the red zone, which LLVM uses on request.
  static constexpr int FrameBytes = 128 + 32;

  template <typename... Ts> void emit(const char *Format, Ts &&...Values) {
    Text += formatv(Format, std::forward<Ts>(Values)...);
    Text += '\n';
  }
  std::string labelFor(StringRef Part) const {
    return formatv(".Lflowkeep_{0}{1}", Part, Number);
  }
  void label(StringRef Part) { emit("{0}:", labelFor(Part)); }

  std::string nameOf(MCRegister Register) const {
    std::string Name =
        StringRef(Tracing.TM.getMCRegisterInfo()->getName(Register)).lower();
    return Name == "fp" ? "x29" : Name == "lr" ? "x30" : Name;
  }
  static std::string lowHalf(const std::string &Register) {
    return "w" + Register.substr(1);
  }

  MachineInstrBuilder build(unsigned Opcode) {
    return BuildMI(MBB, At, Probe.Point->getDebugLoc(),
                   MF.getSubtarget().getInstrInfo()->get(Opcode));
  }

  void endAssembly() {
    if (Text.empty())
      return;
    MachineInstrBuilder Assembly =
        build(TargetOpcode::INLINEASM)
            .addExternalSymbol(MF.createExternalSymbolName(Text))
            .addImm(InlineAsm::Extra_HasSideEffects);
    // Debug information must not go on finding variables in these.
    for (MCPhysReg Register : Probe.Scratch)
      if (!is_contained(Probe.Saved, Register))
        Assembly.addReg(Register, RegState::ImplicitDefine | RegState::Dead);
    Text.clear();
  }

  void note(const MCCFIInstruction &Rule) {
    endAssembly();
    build(TargetOpcode::CFI_INSTRUCTION).addCFIIndex(MF.addFrameInst(Rule));
  }

  bool amendsUnwinding() const {
    return Probe.Frame.IsByStackPointer || Probe.Frame.UsesLinkRegister;
  }

  /// The assembler would lose track of a relative change at a restored state.
  void noteDepth() {
    if (!Probe.Frame.Expression) {
      note(MCCFIInstruction::cfiDefCfaOffset(nullptr,
                                             Probe.Frame.Offset + Depth));
      return;
    }
    SmallString<32> Bytes(
        MF.getFrameInstructions()[*Probe.Frame.Expression].getValues());
    raw_svector_ostream OS(Bytes);
    OS << char(dwarf::DW_OP_plus_uconst);
    encodeULEB128(Depth, OS);
    Bytes[1] = char(Bytes.size() - 2);
    note(MCCFIInstruction::createEscape(nullptr, Bytes));
  }

  void push(ArrayRef<std::string> Registers) {
    if (Registers.empty())
      return;
    emit("str {0}, [sp, #-{1}]!", Registers.front(), FrameBytes);
    Depth += FrameBytes;
    if (amendsUnwinding())
      note(MCCFIInstruction::createRememberState(nullptr));
    if (Probe.Frame.IsByStackPointer)
      noteDepth();
    for (auto [Index, Register] : drop_begin(enumerate(Registers)))
      emit("str {0}, [sp, #{1}]", Register, 8 * Index);
  }

  void pop(ArrayRef<std::string> Registers) {
    if (Registers.empty())
      return;
    for (auto [Index, Register] : drop_begin(enumerate(Registers)))
      emit("ldr {0}, [sp, #{1}]", Register, 8 * Index);
    emit("ldr {0}, [sp], #{1}", Registers.front(), FrameBytes);
    Depth -= FrameBytes;
    if (amendsUnwinding())
      note(MCCFIInstruction::createRestoreState(nullptr));
  }

  /// A signal between the exclusive load and store makes the store fail.
  void reserve() {
    size_t Bytes = 8 * (1 + Probe.Words.size());
    label("reserve");
    emit("adrp {0}, :gottprel:__flowkeep_trace_cursor", Spare);
    emit("ldr {0}, [{0}, :gottprel_lo12:__flowkeep_trace_cursor]", Spare);
    emit("mrs {0}, tpidr_el0", Temp);
    emit("add {0}, {0}, {1}", Spare, Temp);
    label("again");
    emit("ldxr {0}, [{1}]", Room, Spare);
    emit("add {0}, {0}, #{1}", Room, Bytes);
    emit("stxr {0}, {1}, [{2}]", lowHalf(Temp), Room, Spare);
    emit("cbnz {0}, {1}", lowHalf(Temp), labelFor("again"));
    emit("sub {0}, {0}, #{1}", Room, Bytes);
    emit("tbz {0}, #{1}, {2}", Room, Log2_32(FlowKeepBufferBytes),
         labelFor("fill"));
  }

  /// A linker's veneer may change x16 and x17. The runtime keeps the rest.
  void refill() {
    constexpr char LinkRegister = 30, StackPointer = 31;
    const std::string Changed[] = {"x30", "x16", "x17"};
    push(Changed);
    if (Probe.Frame.UsesLinkRegister)
      note(MCCFIInstruction::createEscape(
          nullptr, std::string{dwarf::DW_CFA_expression, LinkRegister, 2,
                               char(dwarf::DW_OP_breg0 + StackPointer), 0}));
    emit("bl __flowkeep_trace_refill_v1");
    pop(Changed);
    emit("b {0}", labelFor("reserve"));
  }

  /// Returns a register with the value that \p Operand had before the probe.
  std::string valueOf(const MachineOperand &Operand) {
    if (Operand.getReg() != Tracing.Roles.StackPointer)
      return nameOf(Operand.getReg());
    emit("add {0}, sp, #{1}", Spare, Depth);
    return Spare;
  }

  /// Returns the register that has it.
  std::string compute(const MachineWord &Word) {
    auto ReadInstruction = [&](const MachineOperand &Label) {
      emit("ldr {0}, {1}", lowHalf(Temp), Label.getMCSymbol()->getName());
    };
    switch (WordKind(Word[0].getImm())) {
    case InRegister:
      return valueOf(Word[1]);
    case Indexed: {
      std::string Base = valueOf(Word[1]), Index = nameOf(Word[2].getReg());
      StringRef Extension = Word[4].getImm() ? "sxtw" : "uxtw";
      emit("add {0}, {1}, {2}, {3} #{4}", Temp, Base, Index,
           Index[0] == 'x' ? "lsl" : Extension, Word[3].getImm());
      break;
    }
    case Relocated:
      ReadInstruction(Word[2]);
      emit("ubfx {0}, {0}, #10, #12", Temp);
      emit("add {0}, {1}, {0}, lsl #{2}", Temp, valueOf(Word[1]),
           Word[3].getImm());
      break;
    case Literal:
      ReadInstruction(Word[1]);
      emit("sbfx {0}, {0}, #5, #19", Temp);
      emit("adr {0}, {1}", Spare, Word[1].getMCSymbol()->getName());
      emit("add {0}, {1}, {0}, lsl #2", Temp, Spare);
      break;
    case Encoding:
      ReadInstruction(Word[1]);
      break;
    case Inverted:
      emit("mvn {0}, {1}", lowHalf(Temp), nameOf(Word[1].getReg()));
      break;
    }
    return Temp;
  }

  void setTemp(uint32_t Value) {
    emit("movz {0}, #{1}", Temp, Value & 0xffff);
    emit("movk {0}, #{1}, lsl #16", Temp, Value >> 16);
  }

  /// Another thread may read the buffer, so the last store releases.
  void fill(uint64_t Header) {
    label("fill");
    setTemp(Lo_32(Header));
    emit("str {0}, [{1}]", lowHalf(Temp), Room);
    for (auto [Index, Word] : enumerate(Probe.Words))
      emit("str {0}, [{1}, #{2}]", compute(Word), Room, 8 * (1 + Index));
    setTemp(Hi_32(Header));
    emit("add {0}, {0}, #4", Room);
    emit("stlr {0}, [{1}]", lowHalf(Temp), Room);
  }

  const AArch64Tracing &Tracing;
  const MachineProbe &Probe;
  MachineBasicBlock &MBB;
  MachineFunction &MF;
  MachineBasicBlock::iterator At;
  unsigned Number;
  std::string Room, Temp, Spare;

  /// What is yet to go into the block.
  std::string Text;
  /// How far the probe has moved the stack pointer.
  int Depth = 0;
};

void AArch64Tracing::insertProbe(const MachineProbe &Probe, uint64_t Header) {
  ProbeWriter(*this, Probe).write(Header);
}

} // namespace flowkeep
