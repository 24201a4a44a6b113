/// \file
/// A pass outside FlowKeep that reads counts, and keeps them through its edits.
/// It splits the critical edges that are taken more often than their function
/// is called.
///
///     flowkeep opt -load-pass-plugin=build/lib/SplitHotEdges.so
///         -passes='profile-load,function(split-hot-edges),profile-verify' ...

#include "flowkeep/ProfileUpdate/CFGEditor.h"
#include "flowkeep/ProfileUpdate/ProfileAnalysis.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace flowkeep;
using namespace llvm;

namespace {

struct SplitHotEdges : PassInfoMixin<SplitHotEdges> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    FunctionProfile &Profile = FAM.getResult<ProfileAnalysis>(F);
    if (!Profile.hasCounts())
      return PreservedAnalyses::all();

    DomTreeUpdater DTU(FAM.getResult<DominatorTreeAnalysis>(F),
                       DomTreeUpdater::UpdateStrategy::Lazy);
    CFGEditor Editor(Profile, &DTU);
    for (BasicBlock &BB : F)
      for (unsigned Index : seq(succ_size(&BB))) {
        Edge E{&BB, Index};
        if (Profile.count(E).value() > Profile.entryCount().value() &&
            isCriticalEdge(BB.getTerminator(), Index) &&
            CFGEditor::canSplitEdge(E))
          Editor.splitEdge(E);
      }
    return PreservedAnalyses::none()
        .preserve<ProfileAnalysis>()
        .preserve<DominatorTreeAnalysis>();
  }
};

} // namespace

static bool addPass(StringRef Name, FunctionPassManager &Passes,
                    ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "split-hot-edges")
    Passes.addPass(SplitHotEdges());
  return Name == "split-hot-edges";
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "SplitHotEdges", "1",
          [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(addPass);
          }};
}
