#include "Audit/Excerpt.h"
#include "Audit/PassBlame.h"
#include "Verify/Print.h"
#include <queue>

using namespace llvm;

namespace flowkeep {

/// Grows the part by the nearest block, and by blocks that never ran last.
static std::vector<unsigned> choose(const FunctionState &State, unsigned Focus,
                                    unsigned MaxBlocks) {
  constexpr unsigned StepsToCold = 4;
  std::vector<SmallVector<unsigned, 4>> Neighbours(State.Blocks.size());
  for (auto [Index, B] : enumerate(State.Blocks))
    for (unsigned Succ : B.Successors) {
      Neighbours[Index].push_back(Succ);
      Neighbours[Succ].push_back(Index);
    }
  using Candidate = std::pair<unsigned, unsigned>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> Queue;
  Queue.emplace(0, Focus);
  BitVector Seen(State.Blocks.size());
  std::vector<unsigned> Chosen;
  while (!Queue.empty() && Chosen.size() < MaxBlocks) {
    auto [Steps, Block] = Queue.top();
    Queue.pop();
    if (Seen[Block])
      continue;
    Seen.set(Block);
    Chosen.push_back(Block);
    for (unsigned Next : Neighbours[Block]) {
      bool IsCold = Block != Focus && !State.Blocks[Next].Runs.valueOr(0);
      Queue.emplace(Steps + (IsCold ? StepsToCold : 1), Next);
    }
  }
  sort(Chosen);
  return Chosen;
}

static json::Object withCount(Count C) {
  return json::Object{{"count", C.isKnown() ? json::Value(C.value()) : nullptr},
                      {"quality", qualityName(C.quality())}};
}

json::Value excerpt(const FunctionState &State, std::optional<unsigned> Focus,
                    unsigned MaxBlocks) {
  auto Hottest = max_element(State.Blocks, [](const auto &A, const auto &B) {
    return A.Runs.valueOr(0) < B.Runs.valueOr(0);
  });
  std::vector<unsigned> Chosen =
      choose(State, Focus.value_or(Hottest - State.Blocks.begin()), MaxBlocks);
  DenseMap<unsigned, const Choice *> Tests;
  for (const Choice &C : State.Choices)
    if (!C.isSelect())
      Tests[C.Block] = &C;

  json::Array Blocks;
  for (unsigned Index : Chosen) {
    const FunctionState::Block &B = State.Blocks[Index];
    const Choice *C = Tests.lookup(Index);
    SmallVector<ProbabilityRange, 2> Allowed;
    if (C)
      Allowed = allowedProbabilities(State, *C);
    json::Array Edges;
    for (auto [Successor, Succ] : enumerate(B.Successors)) {
      json::Object E = withCount(C ? C->Counts[Successor] : Count::unknown());
      auto Target = lower_bound(Chosen, Succ);
      if (Target != Chosen.end() && *Target == Succ)
        E["to"] = Target - Chosen.begin();
      if (C && C->hasWeights())
        E["claimed"] = C->Probabilities[Successor];
      if (C && C->Runs.floor() &&
          (!C->hasWeights() || distance(C->Probabilities[Successor],
                                        Allowed[Successor]) > UsualTolerance))
        E["wrong"] = true;
      Edges.push_back(std::move(E));
    }
    json::Object Block = withCount(B.Runs);
    Block["name"] = asText(B.Name);
    Block["edges"] = std::move(Edges);
    if (Index == Focus)
      Block["focus"] = true;
    Blocks.push_back(std::move(Block));
  }
  return json::Object{{"blocks", std::move(Blocks)},
                      {"omitted", State.Blocks.size() - Chosen.size()}};
}

} // namespace flowkeep
