/// \file
/// A pass that knows nothing of profiles, and a model that tells FlowKeep what
/// it does to one.
///
///     flowkeep opt -load-pass-plugin=BranchToSwitch.so -flowkeep-keep \
///       -passes='profile-load,function(branch-to-switch)' app.bc

#include "flowkeep/ProfileUpdate/PassModel.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace flowkeep;
using namespace llvm;

namespace example {

/// Rewrites `br i1 %c, %yes, %no` as a switch with the one case `1: %yes`.
struct BranchToSwitch : PassInfoMixin<BranchToSwitch> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (BasicBlock &BB : F) {
      auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
      if (!Branch || !Branch->isConditional())
        continue;
      IRBuilder<> Builder(Branch);
      Builder
          .CreateSwitch(
              Builder.CreateZExt(Branch->getCondition(), Builder.getInt8Ty()),
              Branch->getSuccessor(1))
          ->addCase(Builder.getInt8(1), Branch->getSuccessor(0));
      Branch->eraseFromParent();
    }
    return PreservedAnalyses::none();
  }
};

struct BranchToSwitchModel : PassModel {
  PassTrait traits() const override { return KeepsStores | KeepsCalls; }

  /// A switch's default is its first successor, and was the branch's second.
  void derive(const PassChange &Change, FlowConstraints &S) const override {
    for (const BasicBlock &BB : Change.function())
      if (ArrayRef<Count> Old = Change.oldCounts(BB);
          isa<SwitchInst>(BB.getTerminator()) && Change.hasNewTerminator(BB))
        S.equalEdges(BB.getNumber(), {Old[1], Old[0]});
  }
};

} // namespace example

static const PassModelRegistry::Add<example::BranchToSwitchModel>
    Model(example::BranchToSwitch::name(), "A switch has its branch's counts");

static bool addPass(StringRef Name, FunctionPassManager &Passes,
                    ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "branch-to-switch")
    Passes.addPass(example::BranchToSwitch());
  return Name == "branch-to-switch";
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "BranchToSwitch", "1",
          [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(addPass);
          }};
}
