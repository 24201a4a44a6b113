#include "Plugin/Build.h"
#include "Plugin/Passes.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"

using namespace llvm;

namespace flowkeep {

/// Small functions are inlined first, as clang does for its own profiles. That
/// saves counters, and gives each copy counts of its own.
static void addPreparation(PassBuilder &Builder, ModulePassManager &Passes,
                           OptimizationLevel Level) {
  constexpr int Threshold = 75, HintedThreshold = 325;
  constexpr StringRef Tidy =
      "instcombine<no-verify-fixpoint>,simplifycfg<switch-range-to-icmp>";
  cantFail(Builder.parsePassPipeline(
      Passes,
      ("ipsccp<no-func-spec>,globalopt,function(mem2reg," + Tidy + ")").str()));

  InlineParams Small;
  Small.DefaultThreshold = Threshold;
  Small.HintThreshold =
      Level.isOptimizingForSize() ? Threshold : HintedThreshold;
  ModuleInlinerWrapperPass Inliner(
      Small, /*MandatoryFirst=*/true,
      {ThinOrFullLTOPhase::None, InlinePass::EarlyInliner});
  cantFail(Builder.parsePassPipeline(
      Inliner.getPM(),
      "function(sroa,early-cse,simplifycfg<switch-range-to-icmp>,"
      "instcombine<no-verify-fixpoint>)"));
  Passes.addPass(std::move(Inliner));
  cantFail(Builder.parsePassPipeline(Passes, "globaldce"));
}

void registerBuild(PassBuilder &Builder, const BuildOptions &Options) {
  if (!Options.Generate && Options.Use.empty())
    return;
  Builder.registerPipelineEarlySimplificationEPCallback(
      [&Builder, Options](ModulePassManager &Passes, OptimizationLevel Level,
                          ThinOrFullLTOPhase Phase) {
        if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
          return;
        bool Optimises = Level != OptimizationLevel::O0;
        if (Optimises)
          addPreparation(Builder, Passes, Level);
        if (Options.Generate)
          Passes.addPass(ProfileGenPass{{}, *Options.Generate});
        if (!Options.Use.empty())
          Passes.addPass(ProfileUsePass{{}, Options.Use, Options.Solver});
        if (!Options.Use.empty() && Optimises)
          cantFail(Builder.parsePassPipeline(
              Passes, "require<profile-summary>,pgo-icall-prom"));
      });
  if (!Options.Use.empty())
    Builder.registerScalarOptimizerLateEPCallback(
        [](FunctionPassManager &Passes, OptimizationLevel Level) {
          if (Level != OptimizationLevel::O0 && !Level.isOptimizingForSize())
            Passes.addPass(PGOMemOPSizeOpt());
        });
}

} // namespace flowkeep
