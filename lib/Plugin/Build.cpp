#include "Plugin/Build.h"
#include "Load/Prepare.h"
#include "Plugin/Passes.h"
#include "Profile/Signatures.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/IPO/SCCP.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"
#include "llvm/Transforms/Utils/RelLookupTableConverter.h"

using namespace llvm;

namespace flowkeep {

static Preparation stockPreparation(OptimizationLevel Level,
                                    bool IsBeforeLink) {
  std::string Name = "-O" + std::to_string(Level.getSpeedupLevel());
  if (Level.isOptimizingForSize())
    Name = Level == OptimizationLevel::Os ? "-Os" : "-Oz";
  return {Name, Level != OptimizationLevel::O0 &&
                    !Level.isOptimizingForSize() && !IsBeforeLink};
}

namespace {

/// Propagates constants. It specialises functions just if training did, so that
/// a profile fits with or without LTO.
struct PropagatePass : RequiredPass<PropagatePass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) const {
    bool Specialises = ByDefault;
    for (const ProfileSource &Source : Use) {
      // Loading will say what is wrong with a file.
      std::optional<ProfileIndex> Index = expectedToOptional(Source.index());
      if (!Index || !Index->has(FlowKeepEdgeRecord))
        continue;
      Specialises &= Index->has(FlowKeepBuildRecord);
      if (std::optional<Preparation> Trained =
              expectedToOptional(
                  ModuleBuild::findPreparation(*Index, unitNameOf(M)))
                  .value_or(std::nullopt))
        return IPSCCPPass(Trained->SpecialisesFunctions).run(M, MAM);
    }
    return IPSCCPPass(Specialises).run(M, MAM);
  }
  std::vector<ProfileSource> Use;
  bool ByDefault;
};

struct WritePreparedPass : RequiredPass<WritePreparedPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    notePreparation(M, How);
    if (Error E = writeToOutput(Path, [&](raw_ostream &OS) {
          WriteBitcodeToFile(M, OS, /*ShouldPreserveUseListOrder=*/true);
          return Error::success();
        }))
      reportFatalUsageError(std::move(E));
    sys::Process::Exit(0, /*NoCleanup=*/true);
  }
  std::string Path;
  Preparation How;
};

} // namespace

/// Small functions are inlined first, as clang does for its own profiles. That
/// saves counters, and gives each copy counts of its own.
static void addPreparation(PassBuilder &Builder, ModulePassManager &Passes,
                           OptimizationLevel Level) {
  constexpr int Threshold = 75, HintedThreshold = 325;
  constexpr StringRef Tidy =
      "instcombine<no-verify-fixpoint>,simplifycfg<switch-range-to-icmp>";
  cantFail(Builder.parsePassPipeline(
      Passes, ("globalopt,function(mem2reg," + Tidy + ")").str()));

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

/// A file that cannot be read has everything, so that loading it says why.
static bool anyHas(ArrayRef<ProfileSource> Sources, unsigned Kind) {
  return any_of(Sources, [&](const ProfileSource &Source) {
    std::optional<ProfileIndex> Index = expectedToOptional(Source.index());
    return !Index || Index->has(Kind);
  });
}

static void addLate(ModulePassManager &Passes, const BuildOptions &Options) {
  if (Options.Generate && Options.Generate->Late)
    Passes.addPass(ProfileGenPass{{}, *Options.Generate});
  else if (anyHas(Options.Use, FlowKeepLateRecord))
    Passes.addPass(
        ProfileUsePass{{}, {Options.Use, /*Late=*/true, Options.Solver}});
}

namespace {

struct PrefixMapPass : RequiredPass<PrefixMapPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    SmallString<128> Path(M.getSourceFileName());
    for (StringRef Map : reverse(Maps))
      if (sys::path::replace_path_prefix(Path, Map.split('=').first,
                                         Map.split('=').second))
        break;
    M.setSourceFileName(Path);
    return PreservedAnalyses::all();
  }
  std::vector<std::string> Maps;
};

} // namespace

void registerPrefixMaps(PassBuilder &Builder,
                        const std::vector<std::string> &Maps) {
  if (!Maps.empty())
    Builder.registerPipelineStartEPCallback(
        [Maps](ModulePassManager &Passes, OptimizationLevel) {
          Passes.addPass(PrefixMapPass{{}, Maps});
        });
}

static bool isBeforeLink(ThinOrFullLTOPhase Phase) {
  return Phase == ThinOrFullLTOPhase::ThinLTOPreLink ||
         Phase == ThinOrFullLTOPhase::FullLTOPreLink;
}

void registerTracing(PassBuilder &Builder, const TraceGenOptions &Options) {
  Builder.registerOptimizerLastEPCallback([Options](ModulePassManager &Passes,
                                                    OptimizationLevel Level,
                                                    ThinOrFullLTOPhase Phase) {
    // At -O0 the linker runs no extension point.
    if (Level != OptimizationLevel::O0) {
      if (isBeforeLink(Phase))
        return;
      // These come later, and probes would be in their way.
      Passes.addPass(GlobalDCEPass());
      Passes.addPass(RelLookupTableConverterPass());
    }
    Passes.addPass(TraceGenPass{{}, Options});
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [Options](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(TraceGenPass{{}, Options});
      });
}

void registerBuild(PassBuilder &Builder, const BuildOptions &Options) {
  bool Writes = !Options.PreparedPath.empty();
  if (!Options.Generate && Options.Use.empty() && !Writes)
    return;
  if (auto *Callbacks = Builder.getPassInstrumentationCallbacks();
      Callbacks && Options.SkipsStockCounters)
    Callbacks->registerShouldRunOptionalPassCallback(
        [](StringRef Name, const Any &) {
          return Name != PGOInstrumentationGen::name();
        });
  // A late profile can also follow one of LLVM's, whose passes clang then runs.
  bool IsFirstOurs = Writes || (Options.Generate && !Options.Generate->Late) ||
                     anyHas(Options.Use, FlowKeepEdgeRecord);
  Builder.registerPipelineEarlySimplificationEPCallback(
      [&Builder, Options, IsFirstOurs](ModulePassManager &Passes,
                                       OptimizationLevel Level,
                                       ThinOrFullLTOPhase Phase) {
        if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink || !IsFirstOurs)
          return;
        bool Optimises = Level != OptimizationLevel::O0;
        Preparation How = stockPreparation(Level, isBeforeLink(Phase));
        if (Optimises) {
          Passes.addPass(
              PropagatePass{{}, Options.Use, How.SpecialisesFunctions});
          addPreparation(Builder, Passes, Level);
        }
        if (!Options.PreparedPath.empty())
          Passes.addPass(WritePreparedPass{{}, Options.PreparedPath, How});
        if (Options.Generate && !Options.Generate->Late) {
          ProfileGenOptions Counting = *Options.Generate;
          Counting.RunsOwnCopies = Optimises;
          Counting.Prepared = How;
          Passes.addPass(ProfileGenPass{{}, Counting});
        }
        if (!Options.Use.empty())
          Passes.addPass(
              ProfileUsePass{{},
                             {Options.Use, /*Late=*/false, Options.Solver,
                              Options.RemappingFile, How.Level}});
        if (!Options.Use.empty() && Optimises)
          cantFail(Builder.parsePassPipeline(
              Passes, "require<profile-summary>,pgo-icall-prom"));
      });
  Builder.registerOptimizerLastEPCallback([Options](ModulePassManager &Passes,
                                                    OptimizationLevel,
                                                    ThinOrFullLTOPhase Phase) {
    if (!isBeforeLink(Phase))
      addLate(Passes, Options);
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [Options](ModulePassManager &Passes, OptimizationLevel) {
        addLate(Passes, Options);
      });
  if (!Options.Use.empty() && IsFirstOurs)
    Builder.registerScalarOptimizerLateEPCallback(
        [](FunctionPassManager &Passes, OptimizationLevel Level) {
          if (Level != OptimizationLevel::O0 && !Level.isOptimizingForSize())
            Passes.addPass(PGOMemOPSizeOpt());
        });
}

} // namespace flowkeep
