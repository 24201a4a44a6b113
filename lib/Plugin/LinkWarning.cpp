#include "Plugin/LinkWarning.h"
#include "Plugin/Passes.h"
#include "Plugin/Report.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include <dlfcn.h>

using namespace llvm;

namespace flowkeep {

/// All modules share the name, so a link keeps one copy and warns once.
constexpr StringRef WarnerName = "__flowkeep_link_warning";

/// The path is the one that the compiler was given. Making it absolute would
/// tie the bitcode to the build folder.
static std::string adviceForClang() {
  Dl_info Self{};
  std::string Path =
      dladdr(&WarnerName, &Self) ? Self.dli_fname : "FlowKeep.so";
  // The second flag keeps a ThinLTO cache from serving what this link made.
  return "counts are not kept and blocks are not placed; link with "
         "-fuse-ld=lld -Wl,--load-pass-plugin=" +
         Path + " -Wl,-mllvm,-load=" + Path + ", or with `flowkeep cc`";
}

static std::string directiveFor(StringRef Message) {
  // The assembler echoes the directive's line, so the text goes on the next.
  std::string Text = ".warning /* FlowKeep\n*/ \"";
  // Inline assembly and its strings each have special characters.
  for (unsigned char C : Message)
    if (isPrint(C) && !StringRef("\"\\${|}").contains(C))
      Text += C;
    else
      Text += "\\" + std::to_string(C / 64) + std::to_string(C / 8 % 8) +
              std::to_string(C % 8);
  return Text + '"';
}

static void addWarner(Module &M, StringRef Advice) {
  LLVMContext &Ctx = M.getContext();
  auto *Type = FunctionType::get(Type::getVoidTy(Ctx), /*isVarArg=*/false);
  Function *F =
      Function::Create(Type, GlobalValue::LinkOnceAnyLinkage, WarnerName, M);
  F->setVisibility(GlobalValue::HiddenVisibility);
  // Instrumentation would leave data behind that refers to the function.
  for (Attribute::AttrKind Kind : {Attribute::NoUnwind, Attribute::NoProfile,
                                   Attribute::NoSanitizeCoverage,
                                   Attribute::DisableSanitizerInstrumentation})
    F->addFnAttr(Kind);
  IRBuilder<> Body(BasicBlock::Create(Ctx, "", F));
  std::string Directive = directiveFor(
      ("flowkeep: link-time optimisation runs without the plugin, so " + Advice)
          .str());
  Body.CreateCall(InlineAsm::get(Type, Directive, "", /*hasSideEffects=*/true));
  Body.CreateRetVoid();
  appendToCompilerUsed(M, F);
}

bool removeLinkWarning(Module &M) {
  Function *F = M.getFunction(WarnerName);
  if (!F)
    return false;
  bool IsDefined = !F->isDeclarationForLinker();
  removeFromUsedLists(M, [&](Constant *Used) { return Used == F; });
  F->removeDeadConstantUsers();
  if (F->use_empty())
    F->eraseFromParent();
  return IsDefined;
}

namespace {

struct AddLinkWarningPass : RequiredPass<AddLinkWarningPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    // Other targets may lack the directive, and have no linker to advise.
    const Triple &Target = M.getTargetTriple();
    if (!Target.isOSBinFormatELF() || Target.isGPU() ||
        M.getNamedValue(WarnerName))
      return PreservedAnalyses::all();
    if (Work.TracesIR || Work.TracesMachineCode || Work.CountsLate)
      addWarner(M, "nothing is kept, counted, traced or placed; link with "
                   "`flowkeep cc -fuse-ld=lld` and the options of the compile");
    else if (Work.KeepsProfile && any_of(M, [](const Function &F) {
               return F.getEntryCount().has_value();
             }))
      addWarner(M, adviceForClang());
    else
      return PreservedAnalyses::all();
    PreservedAnalyses Kept;
    Kept.preserve<FunctionAnalysisManagerModuleProxy>();
    Kept.preserveSet<AllAnalysesOn<Function>>();
    return Kept;
  }
  LinkTimeWork Work;
};

struct RemoveLinkWarningPass : RequiredPass<RemoveLinkWarningPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    removeLinkWarning(M);
    return PreservedAnalyses::none();
  }
};

/// What is known of the pipeline that one PassBuilder makes.
struct PipelineState {
  bool AddsWarner = false;
  /// It has the extension point at which IR is traced and late counts belong.
  bool HasLastPoint = false;
  bool HasStarted = false;
};

} // namespace

void registerLinkWarning(PassBuilder &Builder, const LinkTimeWork &Work) {
  auto State = std::make_shared<PipelineState>();
  Builder.registerOptimizerLastEPCallback([=](ModulePassManager &Passes,
                                              OptimizationLevel Level,
                                              ThinOrFullLTOPhase Phase) {
    State->HasLastPoint = true;
    if (Phase != ThinOrFullLTOPhase::ThinLTOPreLink &&
        Phase != ThinOrFullLTOPhase::FullLTOPreLink) {
      // The pipeline of a fat object goes on to make native code.
      if (State->AddsWarner)
        Passes.addPass(RemoveLinkWarningPass());
      return;
    }
    // Code at -O0 is traced at once, and is neither optimised nor placed later.
    LinkTimeWork Left = Work;
    if (Level == OptimizationLevel::O0)
      Left.KeepsProfile = Left.TracesIR = false;
    if (Left.KeepsProfile || Left.TracesIR || Left.TracesMachineCode ||
        Left.CountsLate) {
      State->AddsWarner = true;
      Passes.addPass(AddLinkWarningPass{{}, Left});
    }
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [State](ModulePassManager &Passes, OptimizationLevel) {
        State->HasLastPoint = true;
        // In opt, one pipeline may hold both halves of LTO.
        if (State->AddsWarner)
          Passes.addPass(RemoveLinkWarningPass());
      });

  // A link at -O0, or with a pipeline of its own, has no extension point. No
  // analysis is cached before the first pass, so the module may change here.
  PassInstrumentationCallbacks *Callbacks =
      Builder.getPassInstrumentationCallbacks();
  if (!Callbacks)
    return;
  Callbacks->registerBeforeNonSkippedPassCallback(
      [=](StringRef, const Any &Unit) {
        const auto *const *Whole = any_cast<const Module *>(&Unit);
        if (!Whole || std::exchange(State->HasStarted, true))
          return;
        auto &M = const_cast<Module &>(**Whole);
        if (removeLinkWarning(M) && !State->HasLastPoint &&
            (Work.TracesIR || Work.CountsLate))
          reportWarnings(
              M.getContext(),
              std::string("this link runs no pass of the plugin, so IR "
                          "is not traced and no late profile is counted; "
                          "link with -O1 or above, and LLVM's pipeline"));
      });
}

} // namespace flowkeep
