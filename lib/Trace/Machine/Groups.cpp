#include "Trace/Machine/Groups.h"
#include "Trace/IR/Traced.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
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
      : MF(MF), Target(Target), Roles(Target.registers()),
        Registers(*MF.getSubtarget().getRegisterInfo()),
        Frames(findFrameRules(MF, Roles.StackPointer)), Changed(Registers) {}

  MachineGroups run() {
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
  /// What is known between two instructions.
  struct State {
    /// A bit for each scratch register.
    uint32_t Dead;
    bool FlagsAreLive;
  };

  /// Before and after each instruction.
  using StateMap = DenseMap<const MachineInstr *, std::array<State, 2>>;

  void visit(MachineInstr &MI) {
    if (MI.isMetaInstruction() && !MI.isLabel() && !MI.isKill() &&
        !MI.isImplicitDef())
      return;
    SmallVector<MachineAccess, 2> Accesses;
    for (MachineInstr &Part :
         make_range(MI.getIterator(), getBundleEnd(MI.getIterator())))
      if (!Part.isBundle())
        append_range(Accesses, Target.accessesOf(Part));
    bool IsAfter = !Accesses.empty() && Accesses.front().IsRecordedAfter;
    bool IsAlone =
        IsAfter || (!Accesses.empty() && !Accesses.front().Repeats.empty());
    if (!Accesses.empty() && (!IsOpen || IsAlone || !fits(Accesses))) {
      Found.Groups.emplace_back();
      Found.Probes.emplace_back().Point = &MI;
      Found.Probes.back().IsAfter = IsAfter;
      Changed.clear();
      StackMoved = 0;
      IsOpen = true;
    }
    for (const MachineAccess &Access : Accesses)
      add(MI, Access);
    Position += !MI.isMetaInstruction();

    IsOpen &= !IsAlone && !isBarrier(MI);
    std::optional<int64_t> Move = Target.stackChange(MI);
    StackMoved += Move.value_or(0);
    for (const MachineOperand &Def : MI.all_defs())
      if (!Move || Def.getReg() != Roles.StackPointer)
        Changed.addReg(Def.getReg());
  }

  int64_t offsetOf(const MachineAccess &Access) const {
    bool IsOnStack = anyRegister(Access.Base, [&](MCRegister Register) {
      return Register == Roles.StackPointer;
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
      numberOf(Access.Condition, Words);
    }
    return Words.size() <= FlowKeepMaxWords &&
           count_if(Roles.Scratch, [&](MCRegister Register) {
             return !uses(Words, Register);
           }) >= Roles.NumNeeded;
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
    Site.Fields.Condition = numberOf(Access.Condition, Probe.Words);
    Site.Fields.ConditionBit = Access.ConditionBit;
    Found.Groups.back().Sites.push_back(std::move(Site));
    Found.Groups.back().NumWords = Probe.Words.size();
  }

  StateMap statesIn(MachineBasicBlock &MBB) const {
    const MachineRegisterInfo &Info = MF.getRegInfo();
    // With interprocedural allocation, callers know what this function spares.
    bool IsKnown = Info.tracksLiveness() && !MF.getTarget().Options.EnableIPRA;
    LiveRegUnits Live(Registers), Kept(Registers);
    for (const MCPhysReg *Saved = Info.getCalleeSavedRegs(); *Saved; ++Saved)
      Kept.addReg(*Saved);
    Live.addLiveOuts(MBB);
    auto Current = [&] {
      State Now{0, Roles.Flags && (!Info.tracksLiveness() ||
                                   !Live.available(Roles.Flags))};
      for (auto [Index, Register] : enumerate(Roles.Scratch))
        if (IsKnown && Live.available(Register) && Kept.available(Register) &&
            !Info.isReserved(Register))
          Now.Dead |= 1U << Index;
      return Now;
    };
    StateMap States;
    State Before = Current();
    for (const MachineInstr &MI : reverse(MBB)) {
      if (!MI.isDebugInstr())
        Live.stepBackward(MI);
      State After = std::exchange(Before, Current());
      States[&MI] = {Before, After};
    }
    return States;
  }

  void placeProbes(MachineBasicBlock &MBB,
                   MutableArrayRef<MachineProbe> Probes) {
    if (Probes.empty())
      return;
    StateMap States = statesIn(MBB);
    const MachineInstr *Earlier = nullptr;
    for (MachineProbe &Probe : Probes) {
      // Earlier is as good, as long as the probe reads the same there.
      for (MachineBasicBlock::iterator At = Probe.Point;
           !Probe.IsAfter && States[Probe.Point][0].FlagsAreLive &&
           At != MBB.begin();) {
        --At;
        if (&*At == Earlier || isBarrier(*At) ||
            anyRegister(Probe.Words, [&](MCRegister Register) {
              return At->modifiesRegister(Register, &Registers);
            }))
          break;
        if (!At->isMetaInstruction() && !States[&*At][0].FlagsAreLive)
          Probe.Point = &*At;
      }
      Earlier = Probe.Point;

      State Here = States[Probe.Point][Probe.IsAfter];
      Probe.FlagsAreLive = Here.FlagsAreLive;
      Probe.Frame = Frames.lookup(Probe.Point);
      chooseScratch(Probe, Here.Dead);
    }
  }

  /// Dead registers are best. A signal handler may rely on a reserved one.
  void chooseScratch(MachineProbe &Probe, uint32_t Dead) const {
    enum { IsDead, IsLive, IsReserved };
    for (int Wanted : {IsDead, IsLive, IsReserved})
      for (auto [Index, Register] : enumerate(Roles.Scratch)) {
        int Own = MF.getRegInfo().isReserved(Register) ? IsReserved : IsLive;
        if ((Dead >> Index & 1 ? IsDead : Own) != Wanted ||
            Probe.Scratch.size() == Roles.NumNeeded ||
            uses(Probe.Words, Register))
          continue;
        Probe.Scratch.push_back(Register);
        if (Wanted != IsDead)
          Probe.Saved.push_back(Register);
      }
  }

  MachineFunction &MF;
  TraceTarget &Target;
  const ProbeRegisters &Roles;
  const TargetRegisterInfo &Registers;
  DenseMap<const MachineInstr *, FrameRule> Frames;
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
