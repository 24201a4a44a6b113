#include "CodeGen/Placement.h"
#include "CodeGen/Exemptions.h"
#include "CodeGen/MachineCode.h"
#include "CodeGen/Tuning.h"
#include "Transforms/BlockPlacement.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/CodeGen/LazyMachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Module.h"

#define DEBUG_TYPE "block-placement"

using namespace llvm;

namespace flowkeep {

namespace {

class MachinePlacement : public MachineFunctionPass {
public:
  static char ID;
  explicit MachinePlacement(bool AllProfiled)
      : MachineFunctionPass(ID), AllProfiled(AllProfiled) {}

  StringRef getPassName() const override { return "FlowKeep block placement"; }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addRequired<LazyMachineBlockFrequencyInfoPass>();
    Usage.addRequired<ProfileSummaryInfoWrapperPass>();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    const Function &F = MF.getFunction();
    if (!isPlaced(F, AllProfiled) || isExempt(F, MachinePass::Placement) ||
        skipFunction(F) || MF.size() < 3 || !MachineCode::canReorder(MF))
      return false;
    ProfileSummaryInfo &Summary =
        getAnalysis<ProfileSummaryInfoWrapperPass>().getPSI();
    MachineCode Machine(
        MF, getAnalysis<LazyMachineBlockFrequencyInfoPass>().getBFI(), Summary);
    if (!std::exchange(HasBudget, true))
      Copying = budgetFor(*F.getParent());
    size_t NumBlocks = Machine.Blocks.size();
    double Before =
        takenJumps(Machine.Blocks, to_vector(seq<uint64_t>(NumBlocks)));

    LayoutPlan Plan = planLayout(Machine.Blocks, Copying);
    for (const MachineBlock &Copy : drop_begin(Machine.Blocks, NumBlocks))
      Copying.CopyBytes -= std::min(Copying.CopyBytes, Copy.Size + 2);
    Machine.apply(Plan);
    Machine.alignLoops(
        Plan.Order,
        std::max<uint64_t>(Summary.getOrCompHotCountThreshold(), 1));

    MachineOptimizationRemarkEmitter(MF, nullptr).emit([&] {
      auto Whole = [](double Jumps) {
        return uint64_t(std::clamp(Jumps + 0.5, 0.0, 1e19));
      };
      return MachineOptimizationRemark(DEBUG_TYPE, "Placed", F.getSubprogram(),
                                       &MF.front())
             << "placed the machine blocks of "
             << ore::NV("Function", F.getName()) << ", with "
             << ore::NV("Copies", Plan.Copies.size()) << " copies; taken jumps "
             << ore::NV("TakenBefore", Whole(Before)) << " -> "
             << ore::NV("TakenAfter",
                        Whole(takenJumps(Machine.Blocks, Plan.Order)))
             << ", and no order has under "
             << ore::NV("LeastTaken", Whole(Plan.LeastTaken));
    });
    return true;
  }

private:
  /// Copies may add a share of the module's code that ran, and go where they
  /// save a share of all that the program does.
  CopyBudget budgetFor(const Module &M) const {
    double Size = 0;
    for (const Function &F : M)
      Size += isPlaced(F, AllProfiled) ? PlacementTuning::BytesPerInstruction *
                                             F.getInstructionCount()
                                       : 0;
    std::unique_ptr<ProfileSummary> Totals(
        ProfileSummary::getFromMD(M.getProfileSummary(/*IsCS=*/false)));
    return {PlacementTuning::LeastBytes +
                uint64_t(PlacementTuning::Growth * Size),
            std::max(Totals ? PlacementTuning::GainPerByte *
                                  double(Totals->getTotalCount())
                            : 0,
                     1.0)};
  }

  bool AllProfiled;
  /// What is left for the rest of the module.
  CopyBudget Copying;
  bool HasBudget = false;
};

} // namespace

char MachinePlacement::ID;

bool isPlaced(const Function &F, bool AllProfiled) {
  std::optional<Function::ProfileCount> Entry = F.getEntryCount();
  return (!Entry || Entry->getCount()) && !F.hasOptSize() &&
         ((Entry && AllProfiled) || F.hasFnAttribute(PlacementAttribute));
}

void addMachinePlacement(TargetPassConfig &Passes, bool AllProfiled) {
  if (Passes.getOptLevel() != CodeGenOptLevel::None)
    Passes.insertPass(&MachineBlockPlacementID,
                      new MachinePlacement(AllProfiled));
}

} // namespace flowkeep
