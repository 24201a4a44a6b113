#include "Flow/Profi.h"
#include "Flow/GraphReach.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Transforms/Utils/SampleProfileInference.h"

using namespace llvm;

namespace flowkeep {

void runProfi(FlowFunction &Flow) {
  // The defaults are for sampled weights, and put no cost on jumps. These tell
  // profi what FlowKeep is told: the weights that are present are right.
  ProfiParams Params;
  Params.EvenFlowDistribution = Params.RebalanceUnknown = Params.JoinIslands =
      true;
  Params.CostBlockInc = Params.CostBlockDec = Params.CostBlockZeroInc = 1000;
  Params.CostBlockEntryInc = Params.CostBlockEntryDec = 1000;
  Params.CostJumpInc = Params.CostJumpFTInc = Params.CostJumpDec =
      Params.CostJumpFTDec = 1000;
  Params.CostJumpUnknownInc = Params.CostJumpUnknownFTInc = 1;
  for (FlowJump &J : Flow.Jumps) {
    Flow.Blocks[J.Source].SuccJumps.push_back(&J);
    Flow.Blocks[J.Target].PredJumps.push_back(&J);
  }
  if (Flow.Blocks.size() > 1)
    applyFlowInference(Params, Flow);
}

namespace {

/// profi wants an entry with no predecessor, exits with no successor, and at
/// most one jump between two blocks.
struct ProfiInput {
  uint64_t addBlock(Count Runs = {}) {
    FlowBlock &B = Flow.Blocks.emplace_back();
    B.Weight = Runs.valueOr(0);
    B.HasUnknownWeight = !Runs.isKnown();
    return B.Index = Flow.Blocks.size() - 1;
  }

  size_t addJump(uint64_t From, uint64_t To, Count Runs = {}) {
    if (From == To || !Pairs.insert({From, To}).second) {
      uint64_t Between = addBlock();
      Flow.Jumps.push_back({Between, To});
      To = Between;
    }
    Flow.Jumps.push_back({From, To, Runs.valueOr(0), !Runs.isKnown()});
    return Flow.Jumps.size() - 1;
  }

  FlowFunction Flow;
  DenseSet<std::pair<uint64_t, uint64_t>> Pairs;
};

} // namespace

Expected<GraphSolution> solveGraphWithProfi(const CountedGraph &G) {
  // It takes this for an infinite capacity.
  constexpr uint64_t Largest = uint64_t(1) << 50;
  Expected<GraphReach> Reach = GraphReach::of(G);
  if (!Reach)
    return Reach.takeError();
  uint64_t Total = G.Calls.valueOr(0);
  for (const CountedGraph::Node &N : G.Nodes)
    Total = SaturatingAdd(Total, N.Runs.valueOr(0));
  for (const CountedGraph::Edge &E : G.Edges)
    Total = SaturatingAdd(Total, E.Runs.valueOr(0));
  if (Total >= Largest)
    return createStringError("profi takes counts that add up to under 2^50");

  ProfiInput Input;
  Input.addBlock(G.Calls);
  // Zero is for what profi does not get to see.
  std::vector<uint64_t> Blocks(G.Nodes.size()), Jumps(G.Edges.size());
  for (auto [Index, N, Block] : enumerate(G.Nodes, Blocks))
    if (Reach->IsReached[Index] && Reach->ReachesExit[Index])
      Block = Input.addBlock(N.Runs);
  if (Blocks.front())
    Input.addJump(0, Blocks.front());
  for (auto [E, Jump] : zip(G.Edges, Jumps))
    if (Blocks[E.From] && Blocks[E.To])
      Jump = Input.addJump(Blocks[E.From], Blocks[E.To], E.Runs);
  for (auto [N, Block] : zip(G.Nodes, Blocks))
    if (Block && N.MayExit)
      Input.addJump(Block, Input.addBlock());
  runProfi(Input.Flow);

  GraphSolution Result;
  Result.Calls = {Count::estimated(Input.Flow.Blocks.front().Flow)};
  for (uint64_t Block : Blocks)
    Result.Nodes.push_back(
        {Count::estimated(Block ? Input.Flow.Blocks[Block].Flow : 0)});
  for (uint64_t Jump : Jumps)
    Result.Edges.push_back(
        {Count::estimated(Jump ? Input.Flow.Jumps[Jump].Flow : 0)});
  return Result;
}

} // namespace flowkeep
