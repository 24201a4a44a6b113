/// \file
/// Runs FlowKeep's solver and layout beside their instances in LLVM, on the
/// same input, and prints the totals as JSON. The module must have a profile.

#include "Flow/Profi.h"
#include "Profile/Import.h"
#include "Profile/Weights.h"
#include "Transforms/BlockPlacement.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/SampleProfileInference.h"
#include <random>

using namespace flowkeep;
using namespace llvm;

namespace {

/// How near one method's counts come to the truth.
class Tally {
public:
  void add(const FunctionProfile &Found, const FunctionProfile &Truth,
           ArrayRef<Edge> Hidden) {
    for (Edge E : Hidden) {
      Right += Found.count(E).valueOr(0) == Truth.count(E).value();
      Proved += Found.count(E).isExact();
      FalselyProved += Found.count(E).isExact() &&
                       Found.count(E).value() != Truth.count(E).value();
    }
    NumHidden += Hidden.size();
    for (BasicBlock &BB : Truth.function())
      Blocks.emplace_back(Found.count(BB).valueOr(0), Truth.count(BB).value());
  }

  void endTrial() {
    double Found = 0, True = 0;
    for (auto [F, T] : Blocks) {
      Found += F;
      True += T;
    }
    for (auto [F, T] : std::exchange(Blocks, {}))
      Overlap += std::min(F / Found, T / True);
    ++NumTrials;
  }

  json::Value report() const {
    return json::Object{{"right", 100.0 * Right / NumHidden},
                        {"proved", 100.0 * Proved / NumHidden},
                        {"falsely_proved", FalselyProved},
                        {"overlap", 100 * Overlap / NumTrials}};
  }

private:
  std::vector<std::pair<double, double>> Blocks;
  double Overlap = 0;
  unsigned NumTrials = 0, NumHidden = 0, Right = 0, Proved = 0,
           FalselyProved = 0;
};

} // namespace

/// profi wants only blocks that lie on a path from the entry to an exit.
static SmallVector<BasicBlock *> blocksForProfi(Function &F) {
  df_iterator_default_set<BasicBlock *> LeadsOut;
  for (BasicBlock &BB : F)
    if (succ_empty(&BB))
      for ([[maybe_unused]] BasicBlock *Visited :
           inverse_depth_first_ext(&BB, LeadsOut))
        ;
  return to_vector(make_filter_range(
      depth_first(&F), [&](BasicBlock *BB) { return LeadsOut.contains(BB); }));
}

static FunctionProfile inferByProfi(Function &F, uint64_t Calls) {
  FunctionProfile Result(F);
  SmallVector<BasicBlock *> Blocks = blocksForProfi(F);
  DenseMap<BasicBlock *, uint64_t> Position;
  for (auto [Index, BB] : enumerate(Blocks))
    Position[BB] = Index;
  FlowFunction Flow;
  std::vector<Edge> Edges;
  for (auto [Index, BB] : enumerate(Blocks)) {
    SmallVector<uint32_t, 2> Weights = readWeights(*BB->getTerminator());
    FlowBlock &Block = Flow.Blocks.emplace_back();
    Block.Index = Index;
    Block.HasUnknownWeight = Index != 0 && Weights.empty();
    Block.Weight = Index == 0 ? Calls : sum_of(Weights, uint64_t(0));
    for (auto [Number, Succ] : enumerate(successors(BB)))
      if (Position.contains(Succ)) {
        Flow.Jumps.push_back({Index, Position[Succ],
                              Weights.empty() ? 0 : Weights[Number],
                              Weights.empty()});
        Edges.push_back({BB, unsigned(Number)});
      }
  }
  runProfi(Flow);
  for (auto [BB, Block] : zip(Blocks, Flow.Blocks))
    Result.at(*BB).Executions =
        Count::estimated(Blocks.size() > 1 ? Block.Flow : Calls);
  for (auto [E, J] : zip(Edges, Flow.Jumps))
    Result.at(*E.From).Edges[E.Index] = Count::estimated(J.Flow);
  return Result;
}

/// Removes the weights of three branches in ten, and has each method guess
/// them.
static void reconstruct(Module &M, std::minstd_rand &Random, Tally &Ours,
                        Tally &WithoutZ3, Tally &Profi) {
  for (Function &F : M) {
    FunctionProfile Truth = importWeights(F, {});
    if (Truth.entryCount().valueOr(0) == 0)
      continue;
    std::vector<Edge> Hidden;
    for (BasicBlock &BB : F)
      if (succ_size(&BB) > 1 && !readWeights(*BB.getTerminator()).empty() &&
          Random() % 10 < 3) {
        BB.getTerminator()->setMetadata(LLVMContext::MD_prof, nullptr);
        for (unsigned Index : seq(succ_size(&BB)))
          Hidden.push_back({&BB, Index});
      }
    Ours.add(importWeights(F, {}), Truth, Hidden);
    WithoutZ3.add(importWeights(F, {0}), Truth, Hidden);
    Profi.add(inferByProfi(F, Truth.entryCount().value()), Truth, Hidden);
  }
  for (Tally *T : {&Ours, &WithoutZ3, &Profi})
    T->endTrial();
}

static json::Value compareReconstruction(const Module &M) {
  // One hot loop can decide the overlap, so one draw would be mostly luck.
  constexpr unsigned NumTrials = 10;
  std::minstd_rand Random(1);
  Tally Ours, WithoutZ3, Profi;
  for (unsigned Trial = 0; Trial != NumTrials; ++Trial)
    reconstruct(*CloneModule(M), Random, Ours, WithoutZ3, Profi);
  return json::Object{{"flowkeep", Ours.report()},
                      {"without_z3", WithoutZ3.report()},
                      {"profi", Profi.report()}};
}

static json::Value compareLayouts(Module &M) {
  double Ours = 0, ExtTsp = 0, PettisHansen = 0;
  unsigned Functions = 0, Better = 0, Worse = 0;
  for (Function &F : M) {
    FunctionProfile P = recoverProfile(F, {}).Profile;
    if (P.entryCount().valueOr(0) == 0 || F.size() < 3)
      continue;
    LayoutGraph G = layoutGraphOf(P);
    double Own = layoutScore(G, computeLayout(G, LayoutAlgorithm::Default));
    double Peer = layoutScore(
        G, codelayout::computeExtTspLayout(G.Sizes, G.Counts, G.Jumps));
    PettisHansen +=
        layoutScore(G, computeLayout(G, LayoutAlgorithm::PettisHansen));
    Ours += Own;
    ExtTsp += Peer;
    ++Functions;
    Better += Own > Peer;
    Worse += Own < Peer;
  }
  return json::Object{{"functions", Functions},
                      {"better", Better},
                      {"worse", Worse},
                      {"flowkeep", Ours / ExtTsp},
                      {"pettis_hansen", PettisHansen / ExtTsp}};
}

int main(int Argc, char **Argv) {
  StringRef Mode = Argc == 3 ? Argv[1] : "";
  if (Mode != "reconstruct" && Mode != "layout") {
    errs() << "usage: flowkeep-baselines reconstruct|layout MODULE\n";
    return 2;
  }
  LLVMContext Ctx;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Argv[2], Problem, Ctx);
  if (!M) {
    Problem.print(Argv[0], errs());
    return 2;
  }
  outs() << (Mode == "layout" ? compareLayouts(*M) : compareReconstruction(*M))
         << '\n';
  return 0;
}
