#include "Load/Analyses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace flowkeep {

std::unique_ptr<TargetMachine> targetOf(const Module &M) {
  InitializeAllTargets();
  InitializeAllTargetMCs();
  std::string Problem;
  const Target *Found =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  if (!Found || M.getTargetTriple().empty())
    return nullptr;
  // The relocation and code models change the cost of addressing a global.
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      M.getTargetTriple(), "", "", TargetOptions(),
      M.getPICLevel() == PICLevel::NotPIC ? Reloc::Static : Reloc::PIC_,
      M.getCodeModel()));
}

static void registerAll(PassBuilder &Builder, Analyses &All) {
  Builder.registerModuleAnalyses(All.OfModules);
  Builder.registerCGSCCAnalyses(All.OfComponents);
  Builder.registerFunctionAnalyses(All.OfFunctions);
  Builder.registerLoopAnalyses(All.OfLoops);
  Builder.crossRegisterProxies(All.OfLoops, All.OfFunctions, All.OfComponents,
                               All.OfModules);
}

Analyses::Analyses() {
  PassBuilder Builder;
  registerAll(Builder, *this);
}

Analyses::Analyses(PassBuilder &Builder) { registerAll(Builder, *this); }

} // namespace flowkeep
