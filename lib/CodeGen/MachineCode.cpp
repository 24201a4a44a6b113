#include "CodeGen/MachineCode.h"
#include "CodeGen/Sizes.h"
#include "CodeGen/Tuning.h"
#include "Transforms/BlockPlacement.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/CodeGen/MBFIWrapper.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TailDuplicator.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

namespace {

/// How a block ends, as far as the target can tell.
struct Ending {
  explicit Ending(MachineBasicBlock &MBB)
      : IsKnown(!MBB.getParent()->getSubtarget().getInstrInfo()->analyzeBranch(
            MBB, True, False, Condition)) {}

  MachineBasicBlock *True = nullptr;
  MachineBasicBlock *False = nullptr;
  SmallVector<MachineOperand, 4> Condition;
  bool IsKnown;
};

} // namespace

/// The successor that \p MBB gets to without a jump.
static MachineBasicBlock *fallsInto(MachineBasicBlock &MBB) {
  // A call that only throws may lie just before its landing pad.
  MachineBasicBlock *Next = MBB.getFallThrough(/*JumpToFallThrough=*/false);
  return Next && !Next->isEHPad() ? Next : nullptr;
}

/// Unwind tables describe code in the order of its addresses, and only x86
/// mends them for any layout. CFIFixup on AArch64 and RISC-V knows one
/// prologue, and mends nothing that lies before it. Other targets mend nothing
/// at all.
static bool unwindsInAnyOrder(const MachineFunction &MF) {
  return MF.getTarget().getTargetTriple().isX86();
}

static bool hasPrologue(const MachineBasicBlock &MBB) {
  return any_of(MBB.instrs(), [](const MachineInstr &MI) {
    // PowerPC does not flag its prologues.
    return MI.getFlag(MachineInstr::FrameSetup) ||
           (MI.isCFIInstruction() && !MI.getFlag(MachineInstr::FrameDestroy));
  });
}

bool MachineCode::canReorder(const MachineFunction &MF) {
  return !MF.hasEHFunclets() &&
         (unwindsInAnyOrder(MF) || count_if(MF, hasPrologue) <= 1);
}

void MachineCode::markPrologue() {
  auto Prologue = find_if(MF, hasPrologue);
  if (unwindsInAnyOrder(MF) || Prologue == MF.end())
    return;
  // The walk stops at the prologue, so it misses the blocks that need it.
  df_iterator_default_set<MachineBasicBlock *> Reached;
  Reached.insert(&*Prologue);
  for ([[maybe_unused]] MachineBasicBlock *MBB : depth_first_ext(&MF, Reached))
    ;
  for (auto [Run, B] : zip(Runs, Blocks)) {
    B.IsPrologue = is_contained(Run, &*Prologue);
    B.NeedsPrologue = !B.IsPrologue && !Reached.contains(Run.front());
    B.CanCopy &= !B.IsPrologue;
  }
}

MachineCode::MachineCode(MachineFunction &MF,
                         const MachineBlockFrequencyInfo &Frequencies,
                         ProfileSummaryInfo &Summary)
    : MF(MF) {
  std::vector<unsigned> RunOf(MF.getNumBlockIDs());
  bool IsGlued = false;
  for (MachineBasicBlock &MBB : MF) {
    if (!IsGlued)
      Runs.emplace_back();
    RunOf[MBB.getNumber()] = Runs.size() - 1;
    Runs.back().push_back(&MBB);
    IsGlued = !Ending(MBB).IsKnown && MBB.canFallThrough();
  }

  Sizes Bytes(MF);
  MBFIWrapper Wrapped(Frequencies);
  TailDuplicator Rules;
  Rules.initMF(MF, /*PreRegAlloc=*/false, Frequencies.getMBPI(), &Wrapped,
               &Summary,
               /*LayoutMode=*/true, PlacementTuning::MaxInstructions);
  for (ArrayRef<MachineBasicBlock *> Run : Runs) {
    MachineBlock &B = Blocks.emplace_back();
    SmallMapVector<unsigned, MachineBlock::Exit, 2> Exits;
    for (MachineBasicBlock *MBB : Run) {
      uint64_t Count = Frequencies.getBlockProfileCount(MBB).value_or(
          NominalCalls * Frequencies.getBlockFreqRelativeToEntryBlock(MBB));
      B.Count = std::max(B.Count, Count);
      B.Size += Count ? Bytes.of(*MBB) : 0;
      Ending End(*MBB);
      for (MachineBasicBlock::succ_iterator Succ = MBB->succ_begin();
           Succ != MBB->succ_end(); ++Succ) {
        unsigned To = RunOf[(*Succ)->getNumber()];
        if (MBB != Run.back() && MBB->isLayoutSuccessor(*Succ))
          continue;
        MachineBlock::Exit &E =
            Exits.try_emplace(To, MachineBlock::Exit{To, 0, true})
                .first->second;
        E.Count += MBB->getSuccProbability(Succ).scale(Count);
        E.CanFallThrough &=
            End.IsKnown && *Succ == Runs[To].front() && !(*Succ)->isEHPad() &&
            is_contained({End.True, End.False, fallsInto(*MBB)}, *Succ) &&
            !(*Succ)->isInlineAsmBrIndirectTarget();
      }
    }
    append_range(B.Exits, Exits.values());
    MachineBasicBlock &Only = *Run.front();
    B.CanCopy = B.Count && Run.size() == 1 && !Only.isEntryBlock() &&
                !Only.isEHPad() && !Only.hasEHPadSuccessor() &&
                !Only.hasAddressTaken() &&
                !MF.getTarget().requiresStructuredCFG() &&
                Rules.shouldTailDuplicate(/*IsSimple=*/false, Only);
  }
  markPrologue();
}

/// Every block has explicit jumps at this point.
void MachineCode::copy(const LayoutPlan::Copy &Wanted) {
  MachineBasicBlock &Original = *Runs[Wanted.Of].front();
  MachineBasicBlock &Copy =
      *MF.CreateMachineBasicBlock(Original.getBasicBlock());
  MF.push_back(&Copy);
  for (const MachineInstr &MI : Original)
    MF.getSubtarget().getInstrInfo()->duplicate(Copy, Copy.end(), MI);
  for (MachineBasicBlock::succ_iterator Succ = Original.succ_begin();
       Succ != Original.succ_end(); ++Succ)
    Copy.copySuccessor(&Original, Succ);
  if (MF.getProperties().hasTracksLiveness())
    for (const MachineBasicBlock::RegisterMaskPair &Register :
         Original.liveins())
      Copy.addLiveIn(Register);
  Copy.setCallFrameSize(Original.getCallFrameSize());
  Runs[Wanted.From].back()->ReplaceUsesOfBlockWith(&Original, &Copy);
  Runs.push_back({&Copy});
}

void MachineCode::mendJumps(MachineBasicBlock &MBB,
                            const MachineBlock &Counts) {
  Ending End(MBB);
  if (!End.IsKnown || !End.True)
    return;
  MBB.updateTerminator(/*PreviousLayoutSuccessor=*/nullptr);
  // With two jumps, the likelier successor should take the first.
  Ending Now(MBB);
  auto Flow = [&](MachineBasicBlock *Target) {
    for (const MachineBlock::Exit &E : Counts.Exits)
      if (Runs[E.To].front() == Target)
        return E.Count;
    return uint64_t(0);
  };
  const TargetInstrInfo &Target = *MF.getSubtarget().getInstrInfo();
  if (!Now.IsKnown || !Now.False || Flow(Now.False) <= Flow(Now.True) ||
      Target.reverseBranchCondition(Now.Condition))
    return;
  DebugLoc Source = MBB.findBranchDebugLoc();
  Target.removeBranch(MBB);
  Target.insertBranch(MBB, Now.False, Now.True, Now.Condition, Source);
}

void MachineCode::apply(const LayoutPlan &Plan) {
  for (ArrayRef<MachineBasicBlock *> Run : Runs)
    if (MachineBasicBlock &Last = *Run.back();
        MachineBasicBlock *Next = fallsInto(Last))
      MF.getSubtarget().getInstrInfo()->insertUnconditionalBranch(
          Last, Next, Last.findBranchDebugLoc());
  for (const LayoutPlan::Copy &Wanted : Plan.Copies)
    copy(Wanted);
  for (uint64_t Index : Plan.Order)
    for (MachineBasicBlock *MBB : Runs[Index])
      MF.splice(MF.end(), MBB);
  for (auto [Run, Counts] : zip(Runs, Blocks))
    mendJumps(*Run.back(), Counts);
  // Function splitting keeps blocks in the order of their numbers.
  MF.RenumberBlocks();
}

void MachineCode::alignLoops(ArrayRef<uint64_t> Order, uint64_t Hot) {
  const TargetLowering &Target = *MF.getSubtarget().getTargetLowering();
  std::vector<uint64_t> Position(Blocks.size()), Back(Blocks.size()),
      Fallen(Blocks.size());
  for (auto [Index, Block] : enumerate(Order))
    Position[Block] = Index;
  for (auto [From, B] : zip(Position, Blocks))
    for (const MachineBlock::Exit &E : B.Exits)
      if (Position[E.To] <= From)
        Back[E.To] += E.Count;
      else if (Position[E.To] == From + 1)
        Fallen[E.To] += E.Count;

  // The back end's own alignment is no more than this, and the user's is more.
  Align Preferred = Target.getPrefLoopAlignment();
  for (auto [Index, Run] : enumerate(Runs)) {
    MachineBasicBlock &Top = *Run.front();
    if (Top.getAlignment() > Preferred || Top.isEntryBlock())
      continue;
    bool IsLoop =
        Back[Index] >= Hot &&
        Back[Index] / PlacementTuning::JumpsPerFallThrough > Fallen[Index] &&
        Back[Index] >= Blocks[Index].Count / 2 &&
        Back[Index] >= Blocks[0].Count / 2;
    Top.setAlignment(IsLoop ? Preferred : Align(1),
                     IsLoop ? Target.getMaxPermittedBytesForAlignment(&Top)
                            : 0);
  }
}

} // namespace flowkeep
