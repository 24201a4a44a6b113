#include "Flow/Solver.h"
#include "Flow/Islands.h"
#include "llvm/ADT/STLExtras.h"
#include <gtest/gtest.h>
#include <random>

using namespace flowkeep;
using Flows = std::vector<Wide>;

static bool isRun(const FlowGraph &G, const Flows &Values) {
  Flows Excess(G.NumNodes);
  for (auto [A, Value] : llvm::zip(G.Arcs, Values)) {
    Excess[A.From] -= Value;
    Excess[A.To] += Value;
  }
  return llvm::all_of(Excess, [](Wide E) { return E == 0; }) &&
         findIslands(Incidence(G.NumNodes, G.Arcs), [&](ArcId A) {
           return Values[A] > 0;
         }).empty();
}

static Flows flowsOf(const FlowGraph &G) {
  Flows Values;
  for (const Arc &A : G.Arcs)
    Values.push_back(A.Flow.value());
  return Values;
}

/// Every solution with no count above \p Limit, by brute force.
static void enumerate(const FlowGraph &G, Wide Limit, Flows &Values,
                      std::vector<Flows> &Found) {
  if (Values.size() == G.Arcs.size()) {
    auto Holds = [&](const Equation &Eq) {
      return evaluate(Eq.Terms, Values) == Eq.Total;
    };
    if (llvm::all_of(G.Equations, Holds) && isRun(G, Values))
      Found.push_back(Values);
    return;
  }
  Count Given = G.Arcs[Values.size()].Flow;
  for (Wide V = Given.valueOr(0);
       V <= (Given.isExact() ? Wide(Given.value()) : Limit); ++V) {
    Values.push_back(V);
    enumerate(G, Limit, Values, Found);
    Values.pop_back();
  }
}

/// Small facts, which may contradict each other, and at most four open arcs.
static FlowGraph randomGraph(std::mt19937 &Random) {
  FlowGraph G;
  G.NumNodes = 3 + (Random() % 2);
  G.addArc(0, 1, Count::exact(1 + (Random() % 2)));
  for (unsigned Index = 0; Index != 6; ++Index) {
    NodeId From = 1 + (Random() % (G.NumNodes - 1));
    G.addArc(From, Random() % G.NumNodes,
             Index < 4 ? Count::unknown() : Count::exact(Random() % 2));
  }
  if (Random() % 4 == 0)
    G.Equations.push_back({{{1, 1}, {2, 1}}, Random() % 3});
  return G;
}

TEST(Solver, AgreesWithBruteForce) {
  constexpr Wide Limit = 8;
  std::mt19937 Random(1);
  unsigned Solvable = 0;
  for (unsigned Trial = 0; Trial != 500; ++Trial) {
    SCOPED_TRACE(Trial);
    FlowGraph Given = randomGraph(Random), G = Given;
    Flows Scratch;
    std::vector<Flows> Solutions;
    enumerate(Given, Limit, Scratch, Solutions);
    ASSERT_EQ(solve(G), !Solutions.empty());
    if (Solutions.empty()) {
      EXPECT_FALSE(solveOrRepair(G).empty());
      EXPECT_TRUE(isRun(G, flowsOf(G)));
      continue;
    }
    ++Solvable;
    EXPECT_TRUE(isRun(G, flowsOf(G)));
    std::vector<Bounds> Ranges = computeBounds(Given);
    for (ArcId A = 0; A != G.Arcs.size(); ++A) {
      auto [Low, High] = std::minmax_element(
          Solutions.begin(), Solutions.end(),
          [&](const Flows &X, const Flows &Y) { return X[A] < Y[A]; });
      EXPECT_EQ(G.Arcs[A].Flow.isExact(), (*Low)[A] == (*High)[A]) << A;
      EXPECT_EQ(Ranges[A].Min, uint64_t((*Low)[A])) << A;
      if (std::optional<uint64_t> Max = Ranges[A].Max)
        EXPECT_EQ(*Max, uint64_t((*High)[A])) << A;
      else
        EXPECT_GT(uint64_t((*High)[A]), 4U) << A;
    }
  }
  EXPECT_GT(Solvable, 60U);
}

/// Three sources that feed three sinks.
static FlowGraph crossing() {
  FlowGraph G;
  G.NumNodes = 7;
  for (NodeId Source : {1, 2, 3})
    G.addArc(0, Source, Count::exact(10));
  G.addArc(4, 0, Count::exact(10));
  G.addArc(5, 0, Count::exact(10));
  G.addArc(6, 0, Count::exact(10));
  for (auto [From, To] :
       {std::pair{1, 4}, {2, 4}, {2, 5}, {3, 5}, {3, 6}, {3, 4}})
    G.addArc(From, To);
  return G;
}

TEST(Solver, Z3ProvesWhatPropagationCannot) {
  FlowGraph G;
  NodeId Branch = G.addNode(), Left = G.addNode(), Right = G.addNode();
  G.addArc(0, Branch, Count::exact(2));
  // Both loops ran, so each of the two calls entered one.
  for (NodeId Loop : {Left, Right}) {
    G.addArc(Branch, Loop);
    G.addArc(Loop, Loop, Count::exact(50));
    G.addArc(Loop, 0);
  }
  FlowGraph Cheap = G;
  ASSERT_TRUE(solve(G));
  EXPECT_EQ(G.Arcs[1].Flow, Count::exact(1));
  ASSERT_TRUE(solve(Cheap, {0}));
  EXPECT_EQ(Cheap.Arcs[1].Flow, Count::estimated(1));
}

TEST(Solver, ConservesFlowWhenTheBudgetEnds) {
  for (uint32_t Budget : {0U, 1U, 300U, 3000U}) {
    FlowGraph G = crossing();
    G.Arcs[0].Flow = Count::exact(25);
    EXPECT_FALSE(solveOrRepair(G, {Budget}).empty());
    EXPECT_TRUE(isRun(G, flowsOf(G))) << Budget;
    EXPECT_FALSE(G.Arcs[0].Flow.isExact());
  }
}

TEST(Solver, FollowsTheProbabilitiesThroughALoop) {
  constexpr uint64_t Calls = uint64_t(1) << 40;
  FlowGraph G;
  NodeId Head = G.addNode(), Body = G.addNode();
  G.addArc(0, Head, Count::exact(Calls));
  ArcId Stay = G.addArc(Head, Body, {}, 9), Leave = G.addArc(Head, 0, {}, 1);
  ArcId Rare = G.addArc(Body, Head, {}, 1);
  G.addArc(Body, Head, {}, 3);
  ASSERT_TRUE(solve(G));
  EXPECT_EQ(G.Arcs[Leave].Flow, Count::exact(Calls));
  EXPECT_EQ(G.Arcs[Stay].Flow, Count::estimated(9 * Calls));
  EXPECT_EQ(G.Arcs[Rare].Flow, Count::estimated(9 * Calls / 4));
}

TEST(Solver, NamesTheConflictAndRepairsLeast) {
  FlowGraph G;
  G.NumNodes = 5;
  ArcId Elsewhere = G.addArc(0, 4, Count::exact(7));
  G.addArc(4, 0);
  G.addArc(0, 1, Count::exact(100));
  ArcId Wrong = G.addArc(1, 2, Count::exact(90));
  G.addArc(2, 3, Count::exact(100));
  G.addArc(3, 0, Count::exact(100));
  std::vector<Conflict> Conflicts = solveOrRepair(G);
  ASSERT_EQ(Conflicts.size(), 1U);
  EXPECT_EQ(Conflicts[0].Arcs.size(), 2U);
  EXPECT_TRUE(llvm::is_contained(Conflicts[0].Arcs, Wrong));
  EXPECT_EQ(G.Arcs[Wrong].Flow.value(), 100U);
  EXPECT_EQ(G.Arcs[Elsewhere].Flow, Count::exact(7));
}

TEST(Solver, ASumPast64BitsIsAContradiction) {
  FlowGraph G;
  NodeId Join = G.addNode();
  G.addArc(0, Join, Count::exact(UINT64_MAX));
  G.addArc(0, Join, Count::exact(5));
  G.addArc(Join, 0);
  EXPECT_FALSE(solve(G));
  EXPECT_FALSE(solveOrRepair(G).empty());
  EXPECT_TRUE(isRun(G, flowsOf(G)));
}
