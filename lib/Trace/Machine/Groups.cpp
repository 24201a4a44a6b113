#include "Trace/Machine/Groups.h"
#include "Trace/IR/Traced.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

static bool isSame(const MachineWord &A, const MachineWord &B) {
  return equal(A, B, [](const MachineOperand &X, const MachineOperand &Y) {
    return X.isIdenticalTo(Y);
  });
}

static bool anyRegister(ArrayRef<MachineWord> Words,
                        function_ref<bool(MCRegister)> Test) {
  return any_of(Words, [&](const MachineWord &Word) {
    return any_of(Word, [&](const MachineOperand &Operand) {
      return Operand.isReg() && Operand.getReg() && Test(Operand.getReg());
    });
  });
}

/// A probe must stay on its own side of these: other code may run there, or
/// control may arrive or leave.
static bool isBarrier(const MachineInstr &MI) {
  return MI.isCall() || MI.isInlineAsm() || MI.isLabel() ||
         (MI.hasUnmodeledSideEffects() && !MI.isCFIInstruction() &&
          !MI.mayLoadOrStore());
}

namespace {

class Grouper {
public:
  Grouper(MachineFunction &MF, TraceTarget &Target)
      : MF(MF), Target(Target), Registers(*MF.getSubtarget().getRegisterInfo()),
        Changed(Registers) {}

  MachineGroups run() {
    findUnwindRules();
    for (MachineBasicBlock &MBB : MF) {
      size_t First = Found.Probes.size();
      IsOpen = false;
      for (MachineInstr &MI : MBB)
        visit(MI);
      placeProbes(MBB, MutableArrayRef(Found.Probes).drop_front(First));
    }
    return std::move(Found);
  }

private:
  /// What is known just before an instruction.
  struct State {
    /// A bit for each scratch register.
    uint32_t Dead;
    bool FlagsAreLive;
  };

  /// Finds the instructions before which the frame is located by the stack
  /// pointer.
  void findUnwindRules() {
    if (!MF.needsFrameMoves())
      return;
    auto Number =
        unsigned(Registers.getDwarfRegNum(Target.stackPointer(), true));
    DenseMap<MachineBasicBlock *, bool> AtEntry{{&MF.front(), true}};
    for (MachineBasicBlock *MBB : depth_first(&MF)) {
      bool IsByStackPointer = AtEntry[MBB];
      for (MachineInstr &MI : *MBB) {
        if (IsByStackPointer)
          ByStackPointer.insert(&MI);
        if (!MI.isCFIInstruction())
          continue;
        const MCCFIInstruction &Rule =
            MF.getFrameInstructions()[MI.getOperand(0).getCFIIndex()];
        if (Rule.getOperation() == MCCFIInstruction::OpDefCfa ||
            Rule.getOperation() == MCCFIInstruction::OpDefCfaRegister)
          IsByStackPointer = Rule.getRegister() == Number;
      }
      for (MachineBasicBlock *Succ : MBB->successors())
        AtEntry.try_emplace(Succ, IsByStackPointer);
    }
  }

  void visit(MachineInstr &MI) {
    if (MI.isMetaInstruction() && !MI.isLabel() && !MI.isKill() &&
        !MI.isImplicitDef())
      return;
    SmallVector<MachineAccess, 2> Accesses;
    for (MachineInstr &Part :
         make_range(MI.getIterator(), getBundleEnd(MI.getIterator())))
      if (!Part.isBundle())
        append_range(Accesses, Target.accessesOf(Part));
    bool Repeats = !Accesses.empty() && !Accesses.front().Repeats.empty();
    if (!Accesses.empty() && (!IsOpen || Repeats || !fits(Accesses))) {
      Found.Groups.emplace_back();
      Found.Probes.emplace_back().Point = &MI;
      Changed.clear();
      StackMoved = 0;
      IsOpen = true;
    }
    for (const MachineAccess &Access : Accesses)
      add(MI, Access);
    Position += !MI.isMetaInstruction();

    IsOpen &= !Repeats && !isBarrier(MI);
    std::optional<int64_t> Move = Target.stackChange(MI);
    StackMoved += Move.value_or(0);
    for (const MachineOperand &Def : MI.all_defs())
      if (!Move || Def.getReg() != Target.stackPointer())
        Changed.addReg(Def.getReg());
  }

  int64_t offsetOf(const MachineAccess &Access) const {
    bool IsOnStack = anyRegister(Access.Base, [&](MCRegister Register) {
      return Register == Target.stackPointer();
    });
    return Access.Offset + (IsOnStack ? StackMoved : 0);
  }

  bool fits(ArrayRef<MachineAccess> Accesses) const {
    SmallVector<MachineWord, 4> Words(ArrayRef(Found.Probes.back().Words));
    for (const MachineAccess &Access : Accesses) {
      if (!isInt<32>(offsetOf(Access)) ||
          anyRegister(Access.Base, [&](MCRegister Register) {
            return !Changed.available(Register);
          }))
        return false;
      numberOf(Access.Base, Words);
    }
    return Words.size() <= FlowKeepMaxWords &&
           count_if(Target.scratchRegisters(), [&](MCRegister Register) {
             return !uses(Words, Register);
           }) >= 2;
  }

  bool uses(ArrayRef<MachineWord> Words, MCRegister Register) const {
    return anyRegister(Words, [&](MCRegister Used) {
      return Registers.regsOverlap(Used, Register);
    });
  }

  static unsigned numberOf(const MachineWord &Word,
                           SmallVectorImpl<MachineWord> &Words) {
    if (Word.empty())
      return 0;
    size_t Index =
        find_if(Words,
                [&](const MachineWord &Known) { return isSame(Known, Word); }) -
        Words.begin();
    if (Index == Words.size())
      Words.push_back(Word);
    return 1 + Index;
  }

  void add(const MachineInstr &MI, const MachineAccess &Access) {
    MachineProbe &Probe = Found.Probes.back();
    TraceSite Site = siteAt(MF.getFunction(), MI.getDebugLoc());
    Site.Instruction =
        MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode());
    Site.Fields.Position = Position;
    Site.Fields.Kind = Access.Kind;
    Site.Fields.IsWrite = Access.IsWrite;
    Site.Fields.Size = Access.Size;
    Site.Fields.Offset = int32_t(offsetOf(Access));
    Site.Fields.Base = numberOf(Access.Base, Probe.Words);
    Site.Fields.Length = numberOf(Access.Repeats, Probe.Words);
    Found.Groups.back().Sites.push_back(std::move(Site));
    Found.Groups.back().NumWords = Probe.Words.size();
  }

  DenseMap<const MachineInstr *, State> statesIn(MachineBasicBlock &MBB) const {
    const MachineRegisterInfo &Info = MF.getRegInfo();
    // With interprocedural allocation, callers know what this function spares.
    bool IsKnown = Info.tracksLiveness() && !MF.getTarget().Options.EnableIPRA;
    LiveRegUnits Live(Registers), Kept(Registers);
    for (const MCPhysReg *Saved = Info.getCalleeSavedRegs(); *Saved; ++Saved)
      Kept.addReg(*Saved);
    Live.addLiveOuts(MBB);
    DenseMap<const MachineInstr *, State> States;
    for (const MachineInstr &MI : reverse(MBB)) {
      if (!MI.isDebugInstr())
        Live.stepBackward(MI);
      State Before{0,
                   !Info.tracksLiveness() || !Live.available(Target.flags())};
      for (auto [Index, Register] : enumerate(Target.scratchRegisters()))
        if (IsKnown && Live.available(Register) && Kept.available(Register) &&
            !Info.isReserved(Register))
          Before.Dead |= 1U << Index;
      States[&MI] = Before;
    }
    return States;
  }

  void placeProbes(MachineBasicBlock &MBB,
                   MutableArrayRef<MachineProbe> Probes) {
    if (Probes.empty())
      return;
    DenseMap<const MachineInstr *, State> States = statesIn(MBB);
    const MachineInstr *Earlier = nullptr;
    for (MachineProbe &Probe : Probes) {
      // Earlier is as good, as long as the probe reads the same there.
      for (MachineBasicBlock::iterator At = Probe.Point;
           States[Probe.Point].FlagsAreLive && At != MBB.begin();) {
        --At;
        if (&*At == Earlier || isBarrier(*At) ||
            anyRegister(Probe.Words, [&](MCRegister Register) {
              return At->modifiesRegister(Register, &Registers);
            }))
          break;
        if (!At->isMetaInstruction() && !States[&*At].FlagsAreLive)
          Probe.Point = &*At;
      }
      Earlier = Probe.Point;

      State Here = States[Probe.Point];
      Probe.FlagsAreLive = Here.FlagsAreLive;
      Probe.UnwindsByStackPointer = ByStackPointer.contains(Probe.Point);
      for (auto [Index, Register] : enumerate(Target.scratchRegisters()))
        if (!uses(Probe.Words, Register))
          Probe.Scratch.insert(Here.Dead >> Index & 1
                                   ? Probe.Scratch.begin() + Probe.NumDead++
                                   : Probe.Scratch.end(),
                               Register);
    }
  }

  MachineFunction &MF;
  TraceTarget &Target;
  const TargetRegisterInfo &Registers;
  DenseSet<const MachineInstr *> ByStackPointer;
  MachineGroups Found;
  unsigned Position = 0;

  /// Whether the last group can grow, and what has changed since it began.
  bool IsOpen = false;
  LiveRegUnits Changed;
  int64_t StackMoved = 0;
};

} // namespace

MachineGroups findGroups(MachineFunction &MF, TraceTarget &Target) {
  return Grouper(MF, Target).run();
}

} // namespace flowkeep
