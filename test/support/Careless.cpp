/// \file
/// A plugin whose passes know nothing of profiles, or of FlowKeep.

#include "llvm/IR/IRBuilder.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace {

/// Inverts each branch on a compare, and forgets its weights.
struct Invert : PassInfoMixin<Invert> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (BasicBlock &BB : F) {
      auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
      if (!Branch || !Branch->isConditional())
        continue;
      auto *Compare = dyn_cast<CmpInst>(Branch->getCondition());
      if (!Compare || !Compare->hasOneUse())
        continue;
      Compare->setPredicate(Compare->getInversePredicate());
      BasicBlock *First = Branch->getSuccessor(0);
      Branch->setSuccessor(0, Branch->getSuccessor(1));
      Branch->setSuccessor(1, First);
    }
    return PreservedAnalyses::none();
  }
};

/// Reverses each branch's weights, and reports no change.
struct Reverse : PassInfoMixin<Reverse> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (BasicBlock &BB : F)
      BB.getTerminator()->swapProfMetadata();
    return PreservedAnalyses::all();
  }
};

struct Hang : PassInfoMixin<Hang> {
  static PreservedAnalyses run(Function &, FunctionAnalysisManager &) {
    pause();
    return PreservedAnalyses::all();
  }
};

/// One class, for the passes that misbehave in other ways.
struct Unruly : PassInfoMixin<Unruly> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) const {
    if (How == "exit")
      std::exit(0);
    if (How == "print")
      outs() << "a line of the pass's own\n";
    if (How == "break")
      F.back().getTerminator()->moveBefore(F.front().begin());
    return PreservedAnalyses::all();
  }

  std::string How;
};

struct Crash : PassInfoMixin<Crash> {
  static PreservedAnalyses run(Function &, FunctionAnalysisManager &) {
    (void)std::raise(SIGSEGV);
    return PreservedAnalyses::all();
  }
};

} // namespace

static bool addPass(StringRef Name, FunctionPassManager &Passes,
                    ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "careless-invert")
    Passes.addPass(Invert());
  else if (Name == "careless-reverse")
    Passes.addPass(Reverse());
  else if (Name == "careless-hang")
    Passes.addPass(Hang());
  else if (Name == "careless-crash")
    Passes.addPass(Crash());
  else if (Name.consume_front("unruly-"))
    Passes.addPass(Unruly{{}, Name.str()});
  else
    return false;
  return true;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Careless", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(addPass);
          }};
}
