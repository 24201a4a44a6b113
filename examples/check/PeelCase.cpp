/// \file
/// The pass of docs/check-your-pass.md, with its bug. It tests for the first
/// case of each switch before the switch.
///
///     opt -load-pass-plugin=./PeelCase.so -passes=peel-case -S test/peel.ll

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

static void peel(SwitchInst &Switch) {
  BasicBlock *Head = Switch.getParent(), *Tail = SplitBlock(Head, &Switch);
  Head->getTerminator()->eraseFromParent();
  IRBuilder<> Builder(Head);
  SwitchInst::CaseIt First = Switch.case_begin();
  BranchInst *Test = Builder.CreateCondBr(
      Builder.CreateICmpEQ(Switch.getCondition(), First->getCaseValue(), "hit"),
      First->getCaseSuccessor(), Tail);

  if (SmallVector<uint32_t> Weights; extractBranchWeights(Switch, Weights)) {
    uint64_t Rest = Weights[0];
    setFittedBranchWeights(*Test, {Weights[1], Rest}, /*IsExpected=*/false);
  }
  SwitchInstProfUpdateWrapper(Switch).removeCase(First);
}

namespace {

struct PeelCase : PassInfoMixin<PeelCase> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (BasicBlock *BB : to_vector(make_pointer_range(F)))
      if (auto *Switch = dyn_cast<SwitchInst>(BB->getTerminator());
          Switch && Switch->getNumCases() > 1 &&
          Switch->getSuccessor(1)->phis().empty())
        peel(*Switch);
    return PreservedAnalyses::none();
  }
};

} // namespace

static bool addPass(StringRef Name, FunctionPassManager &Passes,
                    ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "peel-case")
    Passes.addPass(PeelCase());
  return Name == "peel-case";
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "PeelCase", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(addPass);
          }};
}
