#include "Load/Prepare.h"
#include "Load/Analyses.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Instrumentation/PGOInstrumentation.h"

using namespace llvm;

namespace flowkeep {
namespace {

/// The passes of a pipeline that come before instrumentation.
struct PipelineStart : ModulePassManager {
  explicit PipelineStart(ModulePassManager Whole)
      : ModulePassManager(std::move(Whole)) {
    Passes.erase(find_if(Passes,
                         [](const auto &Pass) {
                           return Pass->name() == PGOInstrumentationGen::name();
                         }),
                 Passes.end());
  }
};

} // namespace

std::string TrainingBuild::describe() const {
  std::string Options = "-O1 or -O2";
  if (Level.isOptimizingForSize())
    Options = Level == OptimizationLevel::Os ? "-Os" : "-Oz";
  else if (Level != OptimizationLevel::O2)
    Options = "-O" + std::to_string(Level.getSpeedupLevel());
  return UsesLTO ? Options + " with -flto" : Options;
}

std::vector<TrainingBuild> possibleBuilds(const Module &M) {
  auto AllHave = [&](Attribute::AttrKind Kind) {
    return all_of(M, [&](const Function &F) {
      return F.isDeclaration() || F.hasFnAttribute(Kind) ||
             F.hasFnAttribute(Attribute::AlwaysInline);
    });
  };
  auto AnyHas = [&](Attribute::AttrKind Kind) {
    return any_of(M, [&](const Function &F) { return F.hasFnAttribute(Kind); });
  };
  // The front end records a level that optimises for size in each function.
  std::vector<TrainingBuild> Builds;
  if (AnyHas(Attribute::OptimizeForSize) && AllHave(Attribute::OptimizeForSize))
    Builds.push_back({AllHave(Attribute::MinSize) ? OptimizationLevel::Oz
                                                  : OptimizationLevel::Os,
                      false});
  for (bool UsesLTO : {false, true})
    for (OptimizationLevel Level :
         {OptimizationLevel::O2, OptimizationLevel::O3})
      Builds.push_back({Level, UsesLTO});
  if (AnyHas(Attribute::OptimizeNone))
    Builds.insert(Builds.begin(), {OptimizationLevel::O0, false});
  return Builds;
}

void prepareAs(Module &M, TrainingBuild Build) {
  std::unique_ptr<TargetMachine> Machine = targetOf(M);
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation SkipOptNone(/*DebugLogging=*/false);
  SkipOptNone.registerCallbacks(Callbacks);
  PassBuilder Builder(Machine.get(), PipelineTuningOptions(),
                      PGOOptions("", "", "", "", PGOOptions::IRInstr),
                      &Callbacks);
  Analyses All(Builder);
  PipelineStart(Builder.buildPerModuleDefaultPipeline(
                    Build.Level, Build.UsesLTO
                                     ? ThinOrFullLTOPhase::FullLTOPreLink
                                     : ThinOrFullLTOPhase::None))
      .run(M, All.OfModules);
}

constexpr StringRef LevelFlag = "flowkeep.level",
                    SpecialisedFlag = "flowkeep.specialised";

void notePreparation(Module &M, const Preparation &How) {
  M.addModuleFlag(Module::Warning, LevelFlag,
                  MDString::get(M.getContext(), How.Level));
  if (How.SpecialisesFunctions)
    M.addModuleFlag(Module::Warning, SpecialisedFlag, 1);
}

Preparation preparationOf(const Module &M) {
  auto *Level = dyn_cast_if_present<MDString>(M.getModuleFlag(LevelFlag));
  return {Level ? Level->getString().str() : "",
          M.getModuleFlag(SpecialisedFlag) != nullptr};
}

} // namespace flowkeep
