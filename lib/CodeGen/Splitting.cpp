#include "CodeGen/Splitting.h"
#include "CodeGen/Exemptions.h"
#include "CodeGen/Sizes.h"
#include "CodeGen/Tuning.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/CodeGen/BasicBlockSectionUtils.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

/// Returns false if something may measure distances within \p MF, which the
/// assembler cannot do across sections, or expects it to be in one piece.
static bool canSplit(const MachineFunction &MF) {
  const Function &F = MF.getFunction();
  const MachineFrameInfo &Frame = MF.getFrameInfo();
  return !isExempt(F, MachinePass::Splitting) && !F.hasSection() &&
         !F.hasGC() && !Frame.hasStackMap() && !Frame.hasPatchPoint() &&
         !MF.shouldSplitStack() && !MF.hasEHFunclets() &&
         !F.hasMetadata(LLVMContext::MD_pcsections) &&
         !F.hasFnAttribute("function-instrument") &&
         !F.hasFnAttribute("xray-instruction-threshold");
}

using BlockSet = SmallPtrSet<const MachineBasicBlock *, 16>;

static BlockSet findCold(const MachineFunction &MF,
                         const MachineBlockFrequencyInfo &Frequencies) {
  // Programs subtract the addresses of labels from each other. Inline assembly
  // may reach its targets, or other inline assembly, by a short jump.
  auto CanMove = [&](const MachineBasicBlock &MBB) {
    return !Frequencies.getBlockProfileCount(&MBB).value_or(1) &&
           !MBB.hasAddressTaken() && !MBB.isInlineAsmBrIndirectTarget() &&
           none_of(MBB, std::mem_fn(&MachineInstr::isInlineAsm));
  };
  // The exception table has one base address for all landing pads.
  bool PadsMove = all_of(MF, [&](const MachineBasicBlock &MBB) {
    return !MBB.isEHPad() || CanMove(MBB);
  });
  BlockSet Cold;
  for (const MachineBasicBlock &MBB : drop_begin(MF))
    if (MBB.isEHPad() ? PadsMove : CanMove(MBB))
      Cold.insert(&MBB);
  return Cold;
}

/// Each jump to the cold part gets longer, and that part needs an entry of its
/// own in the unwind table.
static bool isWorthSplitting(const MachineFunction &MF, const BlockSet &Cold) {
  uint64_t Cost = SplitTuning::LeastBytes, Saved = 0;
  for (const MachineBasicBlock &MBB : MF)
    if (!Cold.contains(&MBB) &&
        any_of(MBB.successors(), [&](const MachineBasicBlock *Succ) {
          return Cold.contains(Succ) && !Succ->isEHPad();
        }))
      Cost += SplitTuning::BytesPerJump;
  Sizes Bytes(MF);
  for (const MachineBasicBlock &MBB : MF)
    if (Cold.contains(&MBB) && Saved < Cost)
      Saved += Bytes.of(MBB);
  return Saved >= Cost;
}

namespace {

class Splitting : public MachineFunctionPass {
public:
  static char ID;
  explicit Splitting(bool IsAskedFor)
      : MachineFunctionPass(ID), IsAskedFor(IsAskedFor) {}

  StringRef getPassName() const override {
    return "FlowKeep function splitting";
  }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<LazyMachineBlockFrequencyInfoPass>();
    Usage.addRequired<ProfileSummaryInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    if (std::optional<Function::ProfileCount> Entry = F.getEntryCount();
        !Entry || !Entry->getCount() || skipFunction(F) || !canSplit(MF))
      return false;
    // Splitting makes code larger, and a block without samples may have run.
    if (!IsAskedFor &&
        (F.hasOptSize() || getAnalysis<ProfileSummaryInfoWrapperPass>()
                               .getPSI()
                               .hasSampleProfile()))
      return false;
    BlockSet Cold =
        findCold(MF, getAnalysis<LazyMachineBlockFrequencyInfoPass>().getBFI());
    if (Cold.empty() || !isWorthSplitting(MF, Cold))
      return false;

    MF.RenumberBlocks();
    MF.setBBSectionsType(BasicBlockSection::Preset);
    for (MachineBasicBlock &MBB : MF)
      if (Cold.contains(&MBB))
        MBB.setSectionID(MBBSectionID::ColdSectionID);
    sortBasicBlocksAndUpdateBranches(
        MF, [&](const MachineBasicBlock &A, const MachineBasicBlock &B) {
          return Cold.contains(&A) < Cold.contains(&B);
        });
    avoidZeroOffsetLandingPad(MF);
    return true;
  }

private:
  /// With -fsplit-machine-functions.
  bool IsAskedFor;
};

} // namespace

char Splitting::ID;

void addSplitting(TargetPassConfig &Passes, TargetMachine &TM) {
  const Triple &Target = TM.getTargetTriple();
  if (Passes.getOptLevel() == CodeGenOptLevel::None ||
      Target.getArch() != Triple::x86_64 || !Target.isOSBinFormatELF() ||
      TM.getBBSectionsType() != BasicBlockSection::None)
    return;
  // LLVM's splitter would run at this point too.
  Passes.insertPass(&MachineSanitizerBinaryMetadataID,
                    new Splitting(TM.Options.EnableMachineFunctionSplitter));
  TM.Options.EnableMachineFunctionSplitter = false;
}

} // namespace flowkeep
