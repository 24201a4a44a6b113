#include "Transforms/Instrument/ProfileGen.h"
#include "ProfileUpdate/Labels.h"
#include "ProfileUpdate/Leaks.h"
#include "ProfileUpdate/Sites.h"
#include "Transforms/Instrument/CounterPlacement.h"
#include "Transforms/Instrument/Probes.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace flowkeep {

static bool canCount(Function &F, std::vector<std::string> &Warnings) {
  if (F.isDeclaration() || F.hasFnAttribute(Attribute::Naked) ||
      F.hasFnAttribute(Attribute::NoProfile) ||
      F.hasFnAttribute(Attribute::SkipProfile))
    return false;
  if (!F.hasName())
    Warnings.emplace_back("a function without a name is not counted; run "
                          "name-anon-globals first");
  else if (any_of(F, [](BasicBlock &BB) {
             return BB.isEHPad() && !BB.isLandingPad();
           }))
    Warnings.push_back(
        ("function '" + F.getName() +
         "' is not counted: funclet exception handling is not supported")
            .str());
  else
    return true;
  return false;
}

/// Whether every path that starts in \p F is sure to end. Other modules' copies
/// of it must come to the same answer, or its paths would be in two records.
static bool finishesPaths(Function &F, const CounterPlan &Plan) {
  bool HasCopies = F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage() ||
                   F.hasAvailableExternallyLinkage();
  return Plan.MayLeak.none() && !F.isPresplitCoroutine() &&
         !(HasCopies && any_of(instructions(F), isRealCall));
}

static void probeFunction(Prober &Probe, Function &F, const CounterPlan &Plan,
                          uint64_t FirstCounter, const FunctionName &Name,
                          const ProfileGenOptions &Options,
                          FunctionAnalysisManager &FAM) {
  SmallVector<BasicBlock *> Blocks(make_pointer_range(F));
  PathPlan Paths{Name, {}, {}, Plan.Counted.none()};
  std::vector<SmallVector<uint64_t, 2>> Heat;
  if (Options.Paths) {
    auto &Frequencies = FAM.getResult<BlockFrequencyAnalysis>(F);
    auto &Odds = FAM.getResult<BranchProbabilityAnalysis>(F);
    Paths.CFG = Plan.CFG;
    for (BasicBlock *BB : Blocks) {
      Paths.MustStart.push_back(any_of(*BB, returnsTwice));
      Heat.emplace_back();
      for (unsigned Way : seq(succ_size(BB)))
        Heat.back().push_back(
            (Frequencies.getBlockFreq(BB) * Odds.getEdgeProbability(BB, Way))
                .getFrequency());
    }
  }

  if (Options.Values)
    insertValueProbes(Probe, Blocks, Name, Plan.CFG);
  insertEdgeProbes(Probe, Blocks, Plan, FirstCounter);
  if (Options.Paths)
    insertPathProbes(Probe, Blocks, Paths, [&](unsigned Block, unsigned Way) {
      return Heat[Block][Way];
    });
  admitSideEffects(F);
}

Expected<std::vector<std::string>>
instrumentModule(Module &M, FunctionAnalysisManager &FAM,
                 ProfileGenOptions Options) {
  if (UnitBuilder::isInstrumented(M))
    return createStringError(M.getModuleIdentifier() +
                             ": the module is already instrumented");

  std::vector<std::string> Warnings;
  CounterPlacement Placement(M, Options.EveryEdge);
  Descriptor Contents{unitNameOf(M), {}};
  SmallVector<Function *> Functions;
  uint64_t NumCounters = 0;
  for (Function &F : M) {
    if (!canCount(F, Warnings))
      continue;
    Functions.push_back(&F);
    CounterPlan &Plan = Contents.Functions.emplace_back(Placement.plan(F, FAM));
    if (Options.Paths && finishesPaths(F, Plan))
      Plan.Counted.reset();
    NumCounters += Plan.numCounters();
  }
  if (Functions.empty())
    return Warnings;

  UnitBuilder Unit(M);
  Prober Probe(Unit, Options.Atomic);
  if (Options.Values)
    addCallTargets(Unit, M, Contents.Unit);
  uint64_t Next =
      Unit.addSource(Options.Late ? FlowKeepLateRecord : FlowKeepEdgeRecord,
                     FlowKeepCounters, Contents.encode(), NumCounters);
  for (auto [F, Plan] : zip(Functions, Contents.Functions)) {
    probeFunction(Probe, *F, Plan, Next, functionNameOf(*F, Contents.Unit),
                  Options, FAM);
    Next += Plan.numCounters();
  }
  Unit.finish(Options.Atomic);
  return Warnings;
}

} // namespace flowkeep
