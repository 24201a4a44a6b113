#include "Instrument/ProfileGen.h"
#include "Instrument/CounterPlacement.h"
#include "Instrument/Exclusives.h"
#include "Instrument/Increments.h"
#include "Instrument/TailCalls.h"
#include "Instrument/Tuning.h"
#include "Load/Stock/Layout.h"
#include "Profile/Leaks.h"
#include "Profile/Signatures.h"
#include "Profile/Sites.h"
#include "Profile/Sources.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace flowkeep {

static bool canCount(Function &F, const ExclusiveUses &Exclusives,
                     std::vector<std::string> &Warnings) {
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
  else if (Exclusives.contains(&F))
    Warnings.push_back(("function '" + F.getName() +
                        "' is not counted: a counter would keep an exclusive "
                        "store from succeeding")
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

/// Only the edge record is matched to edited code, so other records do without
/// the bulk of the signatures.
static Shape withoutHashes(Shape CFG) {
  for (Shape::Signature &Own : CFG.Signatures)
    Own.Contents = Own.Test = 0;
  return CFG;
}

static BitVector findPathStarts(Function &F) {
  SmallPtrSet<const BasicBlock *, 8> Suspended = findSuspendedBlocks(F);
  BitVector Starts;
  for (BasicBlock &BB : F)
    Starts.push_back(any_of(BB, returnsTwice) || Suspended.contains(&BB));
  return Starts;
}

/// More go into a table, which a kill loses, so edges cannot rest on them.
static bool hasFewPaths(const Shape &CFG, const BitVector &Starts) {
  return PathPlan{{}, CFG, Starts}.numbering().size() <=
         ProbeTuning::MaxPathsInArray;
}

namespace {

/// All that is decided of a function before any is changed.
struct Subject {
  Function *F;
  /// If it counts in nodes.
  std::optional<ContextPlan> Nodes;
  bool HasContexts = false;
  /// Those that are sure to return.
  SmallVector<CallInst *, 0> TailCalls = {};
};

} // namespace

/// A guess at how often each edge is taken, by block and successor.
static std::vector<SmallVector<uint64_t, 2>>
guessHeat(Function &F, FunctionAnalysisManager &FAM) {
  auto &Frequencies = FAM.getResult<BlockFrequencyAnalysis>(F);
  auto &Probabilities = FAM.getResult<BranchProbabilityAnalysis>(F);
  std::vector<SmallVector<uint64_t, 2>> Heat;
  for (BasicBlock &BB : F) {
    Heat.emplace_back();
    for (unsigned Successor : seq(succ_size(&BB)))
      Heat.back().push_back((Frequencies.getBlockFreq(&BB) *
                             Probabilities.getEdgeProbability(&BB, Successor))
                                .getFrequency());
  }
  return Heat;
}

static void probeFunction(Prober &Probe, const Subject &Own,
                          const CounterPlan &Plan, uint64_t FirstCounter,
                          const FunctionName &Name,
                          const ProfileGenOptions &Options,
                          FunctionAnalysisManager &FAM) {
  Function &F = *Own.F;
  SmallVector<BasicBlock *> Blocks(make_pointer_range(F));
  PathPlan Paths{Name, {}, {}, Plan.Counted.none() && !Own.Nodes};
  std::vector<SmallVector<uint64_t, 2>> Heat;
  if (Options.Paths) {
    Paths.CFG = withoutHashes(Plan.CFG);
    Paths.MustStart = findPathStarts(F);
    Heat = guessHeat(F, FAM);
  }

  // This stands for the node until the code that finds it is there.
  Argument Node(Probe.getPtrTy());
  Counters CounterEdges{&Probe.Unit.data(), FirstCounter};
  uint64_t NumCounterEdges = Plan.Counted.count();
  if (Own.Nodes) {
    CounterEdges = {&Node, (sizeof(FlowKeepNode) / 8) + Own.Nodes->numSlots()};
    insertCallProbes(Probe, Blocks, *Own.Nodes, &Node);
  }
  std::vector<SmallValues> Sites;
  if (Options.Values)
    Sites = insertValueProbes(Probe, Blocks, Name, Plan.CFG);
  if (Own.Nodes)
    insertTripProbes(Probe, Blocks, Own.Nodes->Loops,
                     {&Node, CounterEdges.First + NumCounterEdges});
  insertEdgeProbes(Probe, Blocks, Plan, CounterEdges,
                   FirstCounter + NumCounterEdges);
  if (Options.Paths)
    insertPathProbes(Probe, Blocks, Paths,
                     [&](unsigned Block, unsigned Successor) {
                       return Heat[Block][Successor];
                     });
  promoteIncrements(Probe, F, FAM);
  if (!Sites.empty())
    gatherAllocas(F);
  bypassTables(Probe, Sites);
  lowerIncrements(Probe);
  for (CallInst *Call : Own.TailCalls)
    hoistProbesAbove(*Call);

  if (Own.Nodes) {
    std::string Encoded = Own.Nodes->encode();
    uint64_t NumSlots = Own.Nodes->numSlots(),
             NumCounters = NumCounterEdges + Own.Nodes->numBins();
    Value *Root = Probe.CreateConstGEP1_64(
        Probe.getInt64Ty(), &Probe.Unit.data(),
        Probe.Unit.addRoot(Encoded, NumSlots, NumCounters, NumCounterEdges,
                           FirstCounter));
    Node.replaceAllUsesWith(
        Own.HasContexts || NumSlots
            ? insertNodeLookup(Probe, F, Root, ContextPlan::keyOf(Encoded),
                               NumSlots + NumCounters, Own.HasContexts)
            : Root);
  }
  insertProcessProbes(Probe, F);
  admitSideEffects(F);
}

/// A library's function that is here only to be inlined may be too large for
/// that once it has probes, and would then run uncounted. This makes it local.
static void runOwnCopies(Module &M) {
  for (Function &F : M) {
    if (!F.hasAvailableExternallyLinkage() ||
        F.hasFnAttribute(Attribute::AlwaysInline) ||
        F.hasFnAttribute(Attribute::NoInline) ||
        // A call to itself may be how a wrapper reaches the real function.
        any_of(F.users(), [&](User *U) {
          return isa<Instruction>(U) &&
                 cast<Instruction>(U)->getFunction() == &F;
        }))
      continue;
    // Its address stays the library's.
    Function *Library =
        Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                         F.getAddressSpace(), "", &M);
    Library->takeName(&F);
    Library->setCallingConv(F.getCallingConv());
    Library->setAttributes(F.getAttributes());
    Library->setVisibility(F.getVisibility());
    Library->setDSOLocal(F.isDSOLocal());
    F.replaceUsesWithIf(Library, [&](Use &U) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      return !isa<BlockAddress>(U.getUser()) && (!Call || !Call->isCallee(&U));
    });
    F.setName(Library->getName() + ".counted");
    F.setLinkage(GlobalValue::InternalLinkage);
  }
}

Expected<std::vector<std::string>>
instrumentModule(Module &M, FunctionAnalysisManager &FAM,
                 ProfileGenOptions Options) {
  if (UnitBuilder::isInstrumented(M))
    return createStringError(M.getModuleIdentifier() +
                             ": the module is already instrumented");

  // Optimisation drops the marks that hide a plain counter from
  // ThreadSanitizer, so it gets atomic ones, as it does from clang.
  Options.Atomic |= any_of(M, [](const Function &F) {
    return F.hasFnAttribute(Attribute::SanitizeThread);
  });

  std::vector<std::string> Warnings;
  CounterPlacement Placement(M, Options.EveryEdge);
  Descriptor Contents{unitNameOf(M), {}};
  std::optional<ContextUsers> Users;
  if (Options.Contexts)
    Users.emplace(M);
  std::vector<Subject> Functions;
  uint64_t NumCounters = 0;
  ModuleBuild Build{Contents.Unit, Options.Prepared, 0, {}};
  ExclusiveUses Exclusives = findExclusiveUses(M);
  SourceDescriber Describer;
  std::vector<FunctionSource> Sources;
  bool RecordsBuild = !Options.Late && !Options.EveryEdge;
  for (Function &F : M) {
    if (!canCount(F, Exclusives, Warnings))
      continue;
    if (RecordsBuild)
      Build.Functions.push_back(stockLayoutOf(F, FAM));
    if (!Options.Late)
      Sources.push_back(Describer.describe(F));
    Subject &Own = Functions.emplace_back(
        Subject{&F, std::nullopt, Users && Users->Inlinable.contains(&F)});
    CounterPlan &Plan = Contents.Functions.emplace_back(Placement.plan(F, FAM));
    for (CallInst *Call : findTailCalls(F))
      if (!Options.EveryEdge && !Placement.callMayLeak(*Call))
        Own.TailCalls.push_back(Call);
    if (Options.Contexts || Options.Trips) {
      Own.Nodes = {functionNameOf(F, Contents.Unit),
                   {"", Plan.IsLocal, withoutHashes(Plan.CFG), Plan.MayLeak,
                    Plan.Counted},
                   planCalls(F, FAM.getResult<TargetLibraryAnalysis>(F),
                             Users ? &*Users : nullptr),
                   {}};
      if (Options.Trips)
        Own.Nodes->Loops = planLoops(F, FAM.getResult<LoopAnalysis>(F));
    } else if (Options.Paths && finishesPaths(F, Plan) &&
               hasFewPaths(Plan.CFG, findPathStarts(F))) {
      Plan.Counted.reset();
    }
    NumCounters += Plan.numCounters();
  }
  if (Functions.empty())
    return Warnings;

  UnitBuilder Unit(M);
  Prober Probe(Unit, Options.Atomic);
  if (Options.Values)
    addCallTargets(Unit, M, Contents.Unit);
  std::string Encoded = Contents.encode();
  Build.Edges = xxh3_64bits(Encoded);
  if (RecordsBuild)
    Unit.addSource(FlowKeepBuildRecord, FlowKeepCounters, Build.encode(), 0);
  if (!Options.Late)
    Unit.addSource(FlowKeepSourceRecord, FlowKeepCounters,
                   encodeSources(Build.Edges, Sources), 0);
  uint64_t Next =
      Unit.addSource(Options.Late ? FlowKeepLateRecord : FlowKeepEdgeRecord,
                     FlowKeepCounters, Encoded, NumCounters);
  for (auto [Own, Plan] : zip(Functions, Contents.Functions)) {
    probeFunction(Probe, Own, Plan, Next, functionNameOf(*Own.F, Contents.Unit),
                  Options, FAM);
    Next += Plan.numCounters();
  }
  if (Options.RunsOwnCopies)
    runOwnCopies(M);
  Unit.finish();
  return Warnings;
}

} // namespace flowkeep
