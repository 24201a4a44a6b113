/// \file
/// What an x86-64 instruction reads and writes.

#include "CodeGen/Sizes.h"
#include "Trace/Machine/X86/Tracing.h"
#include "flowkeep/Trace.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

constexpr int SlotSize = 8;

static bool startsWithAny(StringRef Name, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}
static bool isPush(StringRef Name) {
  return startsWithAny(Name, {"PUSH64", "PUSHP64", "PUSHF64"});
}
static bool isPop(StringRef Name) {
  return is_contained({"POP64r", "POPP64r", "POPF64"}, Name);
}

X86Tracing::X86Tracing(const TargetMachine &TM)
    : TraceTarget(TM),
      IntelSyntax(TM.getTarget().createMCInstPrinter(
          TM.getTargetTriple(), /*SyntaxVariant=*/1, *TM.getMCAsmInfo(),
          *TM.getMCInstrInfo(), *TM.getMCRegisterInfo())) {
  for (unsigned Opcode : seq(TM.getMCInstrInfo()->getNumOpcodes()))
    Opcodes[TM.getMCInstrInfo()->getName(Opcode)] = Opcode;
  RSP = reg("RSP");
  Roles = {RSP, reg("EFLAGS"), {}, 2};
  for (StringRef Name :
       {"RAX", "RCX", "RDX", "RSI", "RDI", "R8", "R9", "R10", "R11"})
    Roles.Scratch.push_back(reg(Name));
}

MachineWord X86Tracing::wordOf(MCRegister Register) {
  MachineOperand None = MachineOperand::CreateReg(0, /*isDef=*/false);
  return {MachineOperand::CreateReg(Register, /*isDef=*/false),
          MachineOperand::CreateImm(1), None, MachineOperand::CreateImm(0),
          None};
}

std::optional<int64_t> X86Tracing::stackChange(const MachineInstr &MI) {
  StringRef Name = nameOf(MI);
  if (isPush(Name) || isPop(Name))
    return isPush(Name) ? -SlotSize : SlotSize;
  if (startsWithAny(Name, {"ADD64ri", "SUB64ri"}) &&
      MI.getOperand(0).getReg() == RSP && MI.getOperand(1).getReg() == RSP &&
      MI.getOperand(2).isImm())
    return MI.getOperand(2).getImm() * (Name.starts_with("ADD") ? 1 : -1);
  return std::nullopt;
}

/// Memory operands of the IR can be missing or too wide, but Intel's syntax
/// spells the size out. Zero if it has none.
unsigned X86Tracing::operandSize(const MachineInstr &MI) {
  if (MI.isCall() || MI.isBranch())
    return SlotSize;
  auto [Known, IsNew] = OperandSizes.try_emplace(MI.getOpcode());
  if (!IsNew || !hasX86Encoding(MI))
    return Known->second;
  MCInst Lowered = roughlyLower(MI);
  std::string Text;
  raw_string_ostream OS(Text);
  IntelSyntax->printInst(&Lowered, 0, "", MI.getMF()->getSubtarget(), OS);
  StringRef Before = StringRef(Text).split(" ptr ").first;
  return Known->second = StringSwitch<unsigned>(
                             Before.substr(Before.find_last_of(" \t") + 1))
                             .Case("byte", 1)
                             .Case("word", 2)
                             .Case("dword", 4)
                             .Case("qword", 8)
                             .Case("tbyte", 10)
                             .Case("xmmword", 16)
                             .Case("ymmword", 32)
                             .Case("zmmword", 64)
                             .Default(0);
}

bool X86Tracing::canRecord(const MachineInstr &MI,
                           const MachineWord &Address) const {
  // Masks hide lanes, and a bit's number may lead outside the operand.
  StringRef Name = nameOf(MI);
  if (Name.contains("MASKMOV") || Name.contains("EXPAND") ||
      Name.contains("COMPRESS") ||
      (Name.starts_with("V") &&
       (Name.ends_with("k") || Name.ends_with("kz") || Name.contains("k_Int") ||
        Name.contains("kz_Int"))) ||
      (Name.starts_with("LOCK_BT") && Name.ends_with("rm")))
    return false;
  // The linker may turn this load into a constant, and allows no other use.
  if (Address[Displacement].getTargetFlags() == operandFlag(MI, "x86-gottpoff"))
    return false;
  const TargetRegisterInfo &Info =
      *MI.getMF()->getSubtarget().getRegisterInfo();
  // Not the vector of a gather, or a 32-bit pointer.
  auto IsWhole = [&](Register R) {
    return !R || Info.getRegSizeInBits(*Info.getMinimalPhysRegClass(R)) == 64;
  };
  return IsWhole(Address[Base].getReg()) && IsWhole(Address[Index].getReg()) &&
         is_contained({Register(), Register(reg("FS"))},
                      Address[Segment].getReg());
}

void X86Tracing::addOperandAccesses(MachineInstr &MI, unsigned First,
                                    SmallVectorImpl<MachineAccess> &Found) {
  // Unless it is pinned, the linker decides whether this load happens.
  if (MachineOperand &Symbol = MI.getOperand(First + Displacement);
      Symbol.getTargetFlags() == operandFlag(MI, "x86-gotpcrel") &&
      !TM.Options.DisableIntegratedAS)
    Symbol.setTargetFlags(operandFlag(MI, "x86-gotpcrel-norelax"));
  MachineAccess Access{FlowKeepPlain};
  for (const MachineOperand &Part : drop_begin(MI.operands(), First)) {
    if (Access.Base.size() == AddressSize)
      break;
    Access.Base.push_back(Part.isReg() ? MachineOperand::CreateReg(
                                             Part.getReg(), /*isDef=*/false,
                                             /*isImp=*/false, /*isKill=*/false,
                                             /*isDead=*/false, Part.isUndef())
                                       : Part);
  }
  Access.Size = canRecord(MI, Access.Base) ? operandSize(MI) : 0;
  if (!Access.Size) {
    Found.push_back({FlowKeepUnrecorded});
    return;
  }
  // Accesses that differ only by a constant then share a word.
  if (MachineOperand &Constant = Access.Base[Displacement]; Constant.isImm()) {
    Access.Offset = Constant.getImm();
    Constant.setImm(0);
  } else if (Constant.isGlobal() && !Constant.getTargetFlags()) {
    Access.Offset = Constant.getOffset();
    Constant.setOffset(0);
  }

  // A call or a push writes elsewhere. Some other instructions are said to do
  // both only because they have side effects.
  StringRef Name = nameOf(MI);
  bool OnlyReads = MI.isCall() || isPush(Name) || Name.contains("LDMXCSR") ||
                   Name.starts_with("FLDCW");
  bool OnlyWrites = Name.contains("STMXCSR") || Name.starts_with("FNST");
  bool IsAtomic =
      startsWithAny(Name, {"LOCK_", "LXADD", "LCMPXCHG", "XCHG"}) ||
      any_of(MI.memoperands(), std::mem_fn(&MachineMemOperand::isAtomic));
  for (bool IsWrite : {false, true}) {
    if (IsWrite ? OnlyReads || !MI.mayStore() : OnlyWrites || !MI.mayLoad())
      continue;
    Access.IsWrite = IsWrite;
    if (isSpillSlot(MI))
      Access.Kind = IsWrite ? FlowKeepSpill : FlowKeepReload;
    else if (IsAtomic)
      Access.Kind = FlowKeepAtomic;
    else if (Access.Base[Segment].getReg())
      Access.Kind = FlowKeepThreadLocal;
    Found.push_back(Access);
  }
}

void X86Tracing::addImplicitAccesses(
    const MachineInstr &MI, SmallVectorImpl<MachineAccess> &Found) const {
  StringRef Name = nameOf(MI);
  auto OnStack = [&](unsigned Kind, bool IsWrite, MCRegister Pointer) {
    Found.push_back(
        {Kind, IsWrite, wordOf(Pointer), IsWrite ? -SlotSize : 0, SlotSize});
  };
  if (isPush(Name)) {
    OnStack(FlowKeepPush, true, RSP);
  } else if (isPop(Name) || Name == "LEAVE64") {
    OnStack(FlowKeepPop, false, isPop(Name) ? RSP : reg("RBP"));
  } else if (Name.starts_with("CALL64")) {
    OnStack(FlowKeepCall, true, RSP);
  } else if (is_contained({"RET64", "RETI64", "PATCHABLE_RET"}, Name)) {
    OnStack(FlowKeepReturn, false, RSP);
  } else if (startsWithAny(Name, {"REP_MOVS", "REP_STOS"}) &&
             Name.ends_with("_64")) {
    unsigned Size = 1U << StringRef("BWDQ").find(Name[strlen("REP_MOVS")]);
    if (Name.starts_with("REP_MOVS"))
      Found.push_back({FlowKeepString, false, wordOf(reg("RSI")), 0, Size,
                       wordOf(reg("RCX"))});
    Found.push_back({FlowKeepString, true, wordOf(reg("RDI")), 0, Size,
                     wordOf(reg("RCX"))});
  }
}

SmallVector<MachineAccess, 2> X86Tracing::accessesOf(MachineInstr &MI) {
  StringRef Name = nameOf(MI);
  // These are ordered against memory, and do not touch it.
  if (MI.isMetaInstruction() || Name.ends_with("FENCE") ||
      startsWithAny(Name, {"PREFETCH", "CLFLUSH", "CLWB", "PAUSE", "TRAP",
                           "INT3", "UBSAN_UD", "RDTSC", "VZERO", "NOOP"}) ||
      (MI.isInlineAsm() && !*MI.getOperand(0).getSymbolName()))
    return {};

  SmallVector<MachineAccess, 2> Found;
  auto IsMemory = [](const MCOperandInfo &Operand) {
    return Operand.OperandType == MCOI::OPERAND_MEMORY;
  };
  ArrayRef<MCOperandInfo> Operands = MI.getDesc().operands();
  if (MI.mayLoadOrStore() && count_if(Operands, IsMemory) == AddressSize)
    addOperandAccesses(MI, find_if(Operands, IsMemory) - Operands.begin(),
                       Found);
  addImplicitAccesses(MI, Found);
  // Such as the sequence that calls for a thread-local address, which the
  // linker may rewrite.
  bool IsHiddenCall =
      (MI.isCall() && !MI.isReturn()) || Name.starts_with("TLS_");
  if (Found.empty() &&
      (MI.mayLoadOrStore() || IsHiddenCall || MI.isInlineAsm()))
    Found.push_back({FlowKeepUnrecorded});
  // A retpoline makes a call and a return of its own, and has no probes.
  if (MI.isCall() && MI.getNumOperands() && MI.getOperand(0).isSymbol() &&
      StringRef(MI.getOperand(0).getSymbolName()).contains("retpoline"))
    Found.push_back({FlowKeepUnrecorded});
  return Found;
}

} // namespace flowkeep
