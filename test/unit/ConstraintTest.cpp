#include "Flow/ConstraintSolver.h"
#include "Flow/Reasons.h"
#include "SmallGraphs.h"
#include "llvm/ADT/STLExtras.h"
#include <random>

using namespace flowkeep;
using namespace flowkeep::test;

TEST(Constraints, FactsProveAndEstimatesDoNot) {
  for (Count Taken : {Count::exact(30), Count::estimated(30)}) {
    FlowConstraints S = diamond(Count::exact(100));
    S.equal(S.edge(0, 0), Taken);
    solve(S);
    EXPECT_EQ(S.known(S.block(2)).value(), 70U);
    EXPECT_EQ(S.known(S.block(2)).quality(), Taken.quality());
    EXPECT_EQ(S.known(S.block(3)), Count::exact(100));
  }
}

TEST(Constraints, ATargetPullsAsHardAsItsWeight) {
  auto TakenWith = [](double Weight) {
    FlowConstraints S = diamond(Count::exact(1000));
    S.prior(0, {1, 1});
    S.target(Term{S.block(1), 1}, 900, Weight);
    solve(S);
    return double(S.known(S.block(1)).value());
  };
  EXPECT_NEAR(TakenWith(FlowConstraints::Light), 511, 2);
  EXPECT_NEAR(TakenWith(FlowConstraints::Heavy), 882, 2);
}

TEST(Constraints, ALightTargetSettlesALoop) {
  FlowConstraints S = loop(Count::exact(10));
  S.prior(1, {1, 0});
  S.target(Term{S.block(1), 1}, 1e6, FlowConstraints::Light);
  solve(S);
  EXPECT_NEAR(double(S.known(S.block(1)).value()), 1e6, 1e4);
}

TEST(Constraints, TheFitMeetsEquationsOverSeveralLoops) {
  FlowConstraints S = graph(Count::exact(10), {{1}, {1, 2}, {2, 3}, {}});
  S.prior(1, {9, 1});
  S.prior(2, {9, 1});
  S.equal({{S.block(1), 4}, {S.block(2), 1}}, Count::exact(40'000));
  solve(S);
  EXPECT_NEAR(
      double((4 * S.known(S.block(1)).value()) + S.known(S.block(2)).value()),
      40'000, 5);
}

/// The example of docs/solver.md.
TEST(Constraints, ACeilingBoundsALoop) {
  FlowConstraints S = graph(Count::exact(100), {{2, 3}, {1, 4}, {1}, {1}, {}});
  S.equal(S.block(2), Count::exact(80));
  S.prior(1, {1, 0});
  S.atMost(Term{S.block(1), 1}, Count::exact(500));
  solve(S);
  EXPECT_EQ(S.known(S.block(3)), Count::exact(20));
  EXPECT_EQ(S.known(S.block(4)), Count::exact(100));
  EXPECT_EQ(S.known(S.block(1)), Count::estimated(500));
  Bounds Range = boundsOf(S, S.block(1), {});
  EXPECT_EQ(Range.Min, 100U);
  EXPECT_EQ(Range.Max, 500U);
}

TEST(Constraints, AFloorIsPartOfThePriorsShare) {
  FlowConstraints S = diamond(Count::exact(100));
  S.atLeast(S.edge(0, 0), 50);
  S.prior(0, {3, 1});
  solve(S);
  EXPECT_EQ(S.known(S.edge(0, 0)), Count::estimated(75, 50));
}

TEST(Constraints, AContradictionRetractsOneSourceInOneRegion) {
  FlowConstraints S =
      graph(Count::exact(100), {{1, 2}, {3}, {3}, {4, 5}, {6}, {6}, {}});
  S.setSource({"anchors", Source::Observed});
  S.equal(S.block(1), Count::exact(80));
  S.setSource({"branches"});
  S.equalEdges(0, {Count::exact(10), Count::exact(90)});
  S.equalEdges(3, {Count::exact(25), Count::exact(75)});
  ConstraintSolver Solver(S);
  ASSERT_TRUE(Solver.solve());
  EXPECT_TRUE(Solver.hasRetracted());
  EXPECT_EQ(S.known(S.edge(0, 1)), Count::exact(20));
  EXPECT_EQ(S.known(S.edge(3, 0)), Count::exact(25));
}

TEST(Constraints, EquallyTrustedFactsGoTogether) {
  FlowConstraints S = diamond(Count::exact(100));
  S.setSource({"one"});
  S.equal(S.block(1), Count::exact(80));
  S.setSource({"other"});
  S.equal(S.block(2), Count::exact(80));
  solve(S);
  EXPECT_EQ(S.known(S.block(1)), Count::estimated(50));
}

TEST(Constraints, AProofHasOnlyTheFactsThatItNeeds) {
  FlowConstraints S =
      graph(Count::exact(100), {{1, 2}, {3}, {3}, {4, 5}, {6}, {6}, {}});
  S.equal(S.block(1), Count::exact(80));
  S.equal(S.block(4), Count::exact(5));
  solve(S);
  EXPECT_EQ(reasonsFor(S, S.block(5)).Statements,
            (std::vector<unsigned>{0, 2}));
}

/// Random structured graphs, whose true counts are given with noise.
TEST(Constraints, TheFitConservesFlowAndStaysNearItsTargets) {
  std::mt19937 Random(1);
  for (unsigned Trial = 0; Trial != 100; ++Trial) {
    SCOPED_TRACE(Trial);
    constexpr BlockId NumBlocks = 30;
    std::vector<std::vector<BlockId>> Successors{{1}};
    for (BlockId Block = 1; Block + 1 != NumBlocks; ++Block)
      Successors.push_back(
          {Block + 1, BlockId(1 + (Random() % (NumBlocks - 1)))});
    Successors.emplace_back();
    FlowConstraints Truth = graph(Count::exact(10'000), Successors), S = Truth;
    for (BlockId Block = 1; Block + 1 != NumBlocks; ++Block)
      Truth.prior(Block, {4, double(1 + (Random() % 4))});
    solve(Truth);
    for (BlockId Block = 1; Block + 1 != NumBlocks; ++Block)
      for (ArcId Arc : {S.edge(Block, 0), S.edge(Block, 1)})
        S.equal(Arc,
                Count::estimated(Truth.known(Arc).value() *
                                 (99 + (Random() % 3)) / 100),
                FlowConstraints::Heavy);
    solve(S);
    for (BlockId Block = 1; Block + 1 != NumBlocks; ++Block) {
      auto Runs = double(Truth.known(S.block(Block)).value());
      EXPECT_NEAR(double(S.known(S.block(Block)).value()), Runs,
                  3 + (0.05 * Runs));
      EXPECT_EQ(S.known(S.block(Block)).value(),
                S.known(S.edge(Block, 0)).value() +
                    S.known(S.edge(Block, 1)).value());
    }
  }
}
