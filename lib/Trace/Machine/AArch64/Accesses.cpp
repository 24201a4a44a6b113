/// \file
/// What an AArch64 instruction reads and writes.

#include "Trace/Machine/AArch64/Tracing.h"
#include "flowkeep/Trace.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

/// Probes use the registers below x18, which the platform may own.
constexpr unsigned NumScratch = 18;

static MachineOperand number(int64_t Value) {
  return MachineOperand::CreateImm(Value);
}
static MachineOperand use(const MachineOperand &Register) {
  return MachineOperand::CreateReg(Register.getReg(), /*isDef=*/false);
}

AArch64Tracing::AArch64Tracing(const TargetMachine &TM) : TraceTarget(TM) {
  Roles.StackPointer = reg("SP");
  Roles.NumNeeded = 3;
  // Those that hold no argument come first.
  for (unsigned Number : reverse(seq(NumScratch)))
    Roles.Scratch.push_back(reg("X" + std::to_string(Number)));
}

AArch64Form AArch64Tracing::formOf(const MachineInstr &MI) {
  auto [Known, IsNew] = Forms.try_emplace(MI.getOpcode());
  if (IsNew)
    Known->second = classifyAArch64(MI.getOpcode(), *TM.getMCInstrInfo(),
                                    *TM.getMCRegisterInfo());
  return Known->second;
}

ExclusiveRole AArch64Tracing::roleOf(const MachineInstr &MI) {
  if (MI.isInlineAsm())
    return exclusiveRoleOf(MI.getOperand(0).getSymbolName());
  AArch64Form Form = formOf(MI);
  return {Form.IsExclusive && Form.Reads, Form.IsExclusive && Form.Writes};
}

void AArch64Tracing::keepStatus(MachineInstr &Store) const {
  const MachineRegisterInfo &Info = Store.getMF()->getRegInfo();
  if (!Info.tracksLiveness() || TM.Options.EnableIPRA)
    return;
  LiveRegUnits Taken(*Info.getTargetRegisterInfo());
  Taken.addLiveOuts(*Store.getParent());
  for (const MachineInstr &Later :
       make_range(Store.getIterator(), Store.getParent()->instr_end()))
    if (!Later.isDebugInstr())
      for (const MachineOperand &Use : Later.all_uses())
        Taken.addReg(Use.getReg());
  for (const MCPhysReg *Saved = Info.getCalleeSavedRegs(); *Saved; ++Saved)
    Taken.addReg(*Saved);
  for (unsigned Number : seq(NumScratch))
    if (MCPhysReg Status = reg("W" + std::to_string(Number));
        Taken.available(Status) && !Info.isReserved(Status))
      Store.getOperand(0).setReg(Status);
}

void AArch64Tracing::findExclusiveRegions(MachineFunction &MF) {
  using Place = std::pair<MachineBasicBlock *, MachineBasicBlock::iterator>;
  auto IsBoundary = [&](const MachineInstr &MI) {
    ExclusiveRole Role = roleOf(MI);
    return Role.Loads || Role.Stores || nameOf(MI) == "CLREX";
  };
  InRegion.clear();
  EndsUnrecorded.clear();
  // A store can succeed only if a load comes before it. So the way back from
  // one, as far as a load, is short and is all in the region.
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &Store : MBB) {
      if (ExclusiveRole Role = roleOf(Store); Role.Loads || !Role.Stores)
        continue;
      if (!Store.isInlineAsm() && Store.getOperand(0).getReg() == reg("WZR"))
        keepStatus(Store);
      SmallPtrSet<MachineBasicBlock *, 8> Seen;
      for (SmallVector<Place> Work{{&MBB, Store}}; !Work.empty();) {
        auto [Block, At] = Work.pop_back_val();
        for (; At != Block->begin() && !IsBoundary(*std::prev(At)); --At) {
          InRegion.insert(&*std::prev(At));
          if (!ownAccessesOf(*std::prev(At)).empty())
            EndsUnrecorded.insert(&Store);
        }
        for (MachineBasicBlock *Pred : Block->predecessors())
          if (At == Block->begin() && Seen.insert(Pred).second)
            Work.emplace_back(Pred, Pred->end());
      }
    }
}

void AArch64Tracing::beginFunction(MachineFunction &MF) {
  // The outliner runs later. It would move accesses away from their labels,
  // and add some of its own.
  MF.getFunction().addFnAttr("nooutline");
  findExclusiveRegions(MF);
}

std::optional<int64_t> AArch64Tracing::stackChange(const MachineInstr &MI) {
  auto IsStack = [&](unsigned Index) {
    const MachineOperand &Operand = MI.getOperand(Index);
    return Operand.isReg() && Operand.getReg() == Roles.StackPointer;
  };
  if (!MI.getNumOperands() || !IsStack(0) || !MI.getOperand(0).isDef())
    return std::nullopt;
  if (StringRef Name = nameOf(MI); is_contained({"ADDXri", "SUBXri"}, Name) &&
                                   IsStack(1) && MI.getOperand(2).isImm())
    return (MI.getOperand(2).getImm() << MI.getOperand(3).getImm()) *
           (Name == "ADDXri" ? 1 : -1);
  if (AArch64Form Form = formOf(MI);
      is_contained({AArch64Form::Immediate, AArch64Form::PostIndex}, Form.Mode))
    return MI.getOperand(Form.Operand + 1).getImm() * Form.Scale;
  return std::nullopt;
}

MachineOperand AArch64Tracing::labelOf(MachineInstr &MI) {
  MachineFunction &MF = *MI.getMF();
  if (!MI.getPreInstrSymbol())
    MI.setPreInstrSymbol(MF, MF.getContext().getOrCreateSymbol(
                                 ".Lflowkeep_access" + Twine(NumLabels++)));
  return MachineOperand::CreateMCSymbol(MI.getPreInstrSymbol());
}

bool AArch64Tracing::findAddress(MachineInstr &MI, AArch64Form Form,
                                 MachineAccess &Access) {
  /// Every load has this bit, and nothing that a linker turns one into.
  constexpr unsigned LoadBit = 27;
  auto Operand = [&](unsigned Next) -> const MachineOperand & {
    return MI.getOperand(Form.Operand + Next);
  };
  unsigned Shift = Log2_32(Form.Scale);
  bool IsLiteral = Form.Mode == AArch64Form::Literal;
  if (IsLiteral ||
      (Form.Mode == AArch64Form::Immediate && !Operand(1).isImm())) {
    if (MI.getMF()->getSubtarget().checkFeatures("+execute-only"))
      return false;
    MachineOperand Label = labelOf(MI);
    Access.Base = IsLiteral ? MachineWord{number(Literal), Label}
                            : MachineWord{number(Relocated), use(Operand(0)),
                                          Label, number(Shift)};
    if (Operand(!IsLiteral).getTargetFlags() &
        (operandFlag(MI, "aarch64-got") | operandFlag(MI, "aarch64-tls"))) {
      Access.Condition = {number(Encoding), Label};
      Access.ConditionBit = LoadBit;
    }
    return true;
  }
  Access.Base = {number(InRegister), use(Operand(0))};
  if (Form.Mode == AArch64Form::Immediate)
    Access.Offset = Operand(1).getImm() * Form.Scale;
  else if (Form.Mode == AArch64Form::Decrement)
    Access.Offset = -int64_t(Form.Size);
  else if (Form.Mode == AArch64Form::Indexed)
    Access.Base = {number(Indexed), use(Operand(0)), use(Operand(1)),
                   number(Operand(3).getImm() ? Shift : 0), Operand(2)};
  // LLVM gives a table narrower entries only if the function has no inline
  // assembly, and a probe is that.
  else if (Form.Mode == AArch64Form::JumpTable)
    Access.Base = {number(Indexed), use(Operand(0)), use(Operand(1)),
                   number(Shift), number(false)};
  return true;
}

static bool isThreadLocal(const MachineMemOperand *Memory) {
  const auto *Variable =
      Memory->getValue()
          ? dyn_cast<GlobalValue>(getUnderlyingObject(Memory->getValue()))
          : nullptr;
  return Variable && Variable->isThreadLocal();
}

unsigned AArch64Tracing::kindOf(const MachineInstr &MI,
                                AArch64Form Form) const {
  // A prologue also probes the stack, with zeros.
  if (Form.Writes && MI.getFlag(MachineInstr::FrameSetup) &&
      !MI.readsRegister(reg("XZR"), nullptr))
    return FlowKeepPush;
  if (Form.Reads && MI.getFlag(MachineInstr::FrameDestroy))
    return FlowKeepPop;
  if (isSpillSlot(MI))
    return Form.Writes ? FlowKeepSpill : FlowKeepReload;
  if (Form.IsAtomic ||
      any_of(MI.memoperands(), std::mem_fn(&MachineMemOperand::isAtomic)))
    return FlowKeepAtomic;
  return any_of(MI.memoperands(), isThreadLocal) ? FlowKeepThreadLocal
                                                 : FlowKeepPlain;
}

/// By default an atomic update is a call such as `__aarch64_ldadd4_relax`,
/// which has the size in its name. The pointer follows the operands.
std::optional<MachineAccess>
AArch64Tracing::outlinedAtomic(const MachineInstr &MI) const {
  if (!MI.isCall() || !MI.getNumOperands())
    return std::nullopt;
  const MachineOperand &Callee = MI.getOperand(0);
  StringRef Name = Callee.isSymbol() ? Callee.getSymbolName() : "";
  if (!Name.consume_front("__aarch64_"))
    return std::nullopt;
  bool Compares = Name.starts_with("cas");
  Name = Name.drop_while(isAlpha);
  unsigned Size = 0;
  if (Name.consumeInteger(10, Size))
    return std::nullopt;
  StringRef Pointer = Size == 16 ? "X4" : Compares ? "X2" : "X1";
  return MachineAccess{FlowKeepAtomic,
                       false,
                       {number(InRegister), MachineOperand::CreateReg(
                                                reg(Pointer), /*isDef=*/false)},
                       0,
                       Size};
}

SmallVector<MachineAccess, 2> AArch64Tracing::ownAccessesOf(MachineInstr &MI) {
  MachineAccess Unrecorded{FlowKeepUnrecorded};
  ExclusiveRole Role = roleOf(MI);
  Unrecorded.IsRecordedAfter = Role.Stores && !Role.Loads && !MI.isTerminator();
  if (MI.isInlineAsm() && *MI.getOperand(0).getSymbolName())
    return {Unrecorded};
  if (std::optional<MachineAccess> Read = outlinedAtomic(MI)) {
    MachineAccess Write = *Read;
    Write.IsWrite = true;
    return {*Read, Write};
  }
  AArch64Form Form = formOf(MI);
  if (Form.Mode == AArch64Form::NoAccess || MI.isMetaInstruction())
    return {};
  MachineAccess Access{kindOf(MI, Form)};
  if (Form.Mode == AArch64Form::Unknown || !findAddress(MI, Form, Access))
    return {Unrecorded};
  Access.Size = Form.Size;
  // The store happened if it set its status to zero.
  if (Role.Stores) {
    if (MI.getOperand(0).getReg() == reg("WZR"))
      return {Unrecorded};
    Access.Condition = {number(Inverted), use(MI.getOperand(0))};
    Access.IsRecordedAfter = true;
  }
  SmallVector<MachineAccess, 2> Found;
  if (Form.Reads)
    Found.push_back(Access);
  Access.IsWrite = true;
  if (Form.Writes)
    Found.push_back(Access);
  return Found;
}

SmallVector<MachineAccess, 2> AArch64Tracing::accessesOf(MachineInstr &MI) {
  if (InRegion.contains(&MI))
    return {};
  SmallVector<MachineAccess, 2> Found = ownAccessesOf(MI);
  if (EndsUnrecorded.contains(&MI) && Found.front().Kind != FlowKeepUnrecorded)
    Found.insert(Found.begin(), {FlowKeepUnrecorded})->IsRecordedAfter = true;
  return Found;
}

} // namespace flowkeep
