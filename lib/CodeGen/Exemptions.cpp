#include "CodeGen/Exemptions.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace flowkeep {

static StringRef attributeOf(MachinePass Pass) {
  constexpr std::array<StringRef, 4> Names{
      "flowkeep-no-repair-lowering", "flowkeep-no-place", "flowkeep-no-split",
      "flowkeep-no-order-functions"};
  return Names[unsigned(Pass)];
}

namespace {

struct ExemptPass : PassInfoMixin<ExemptPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    for (Function &F : M)
      if (!F.isDeclaration())
        for (MachinePass Pass : Off)
          F.addFnAttr(attributeOf(Pass));
    return PreservedAnalyses::all();
  }

  SmallVector<MachinePass> Off;
};

} // namespace

void registerExemptions(PassBuilder &Builder, ArrayRef<MachinePass> Off) {
  if (!Off.empty())
    Builder.registerOptimizerLastEPCallback(
        [Off = to_vector(Off)](ModulePassManager &Passes, OptimizationLevel,
                               ThinOrFullLTOPhase Phase) {
          if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
              Phase == ThinOrFullLTOPhase::FullLTOPreLink)
            Passes.addPass(ExemptPass{{}, Off});
        });
}

static bool hasDirective(const Function &F, StringRef Directive) {
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->isInlineAsm() &&
           cast<InlineAsm>(Call->getCalledOperand())
               ->getAsmString()
               .contains_insensitive(Directive);
  });
}

bool isExempt(const Function &F, MachinePass Pass) {
  // Assembly that goes back to `.text` by name needs its function to be there.
  // What it tells the unwinder would not reach a cold part.
  bool ChangesSection =
      Pass == MachinePass::Splitting || Pass == MachinePass::FunctionOrder;
  return F.hasFnAttribute(attributeOf(Pass)) ||
         (ChangesSection && hasDirective(F, ".text")) ||
         (Pass == MachinePass::Splitting && hasDirective(F, ".cfi_"));
}

} // namespace flowkeep
