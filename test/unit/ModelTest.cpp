#include "ProfileUpdate/Tracker/Models/CopyBalance.h"
#include "ProfileUpdate/Tracker/Models/GuardedLoops.h"
#include "ProfileUpdate/Tracker/Models/Rules.h"
#include "SmallGraphs.h"

using namespace flowkeep;
using namespace flowkeep::test;

static Count exact(uint64_t N) { return Count::exact(N); }
static Count about(uint64_t N) { return Count::estimated(N); }

TEST(Leaks, OneThatIsOnlyPossibleTakesNoFlowButCostsExactness) {
  FlowConstraints S = graph(exact(100'000), {{1}, {}});
  allowLeak(S, 0, /*Gains=*/false, /*IsLikely=*/false);
  solve(S);
  EXPECT_EQ(S.known(S.block(1)), about(100'000));
}

TEST(Leaks, ALikelyOneTakesWhatIsMissing) {
  FlowConstraints S = graph(exact(100), {{1}, {}});
  allowLeak(S, 0, /*Gains=*/false, /*IsLikely=*/true);
  S.equal(S.block(1), about(60));
  solve(S);
  EXPECT_EQ(S.known(S.allowLeak(0)), about(40));
}

TEST(Anchors, UnrolledCopiesShareTheOldCount) {
  FlowConstraints S = loop(exact(10));
  stateAnchor(S, {1, 1, 2, 1, 1}, exact(410));
  solve(S);
  EXPECT_EQ(S.known(S.block(1)), exact(100));
}

TEST(Anchors, EstimatedCopiesStillSetTheScaleOfALoop) {
  FlowConstraints S = loop(exact(10));
  S.prior(1, {1, 1});
  stateAnchor(S, {1, 1}, about(2000));
  solve(S);
  EXPECT_NEAR(double(S.known(S.block(1)).value()), 1000, 150);
}

TEST(IntactBranches, KeepAsMuchAsTheDiversionAllows) {
  struct Case {
    IntactBranch::DiversionT Diversion;
    uint64_t Calls;
    Count Expected;
  };
  for (Case Each : {Case{IntactBranch::None, 100, exact(30)},
                    {IntactBranch::Possible, 100, about(30)},
                    {IntactBranch::Likely, 100, about(50)}}) {
    FlowConstraints S = diamond(exact(Each.Calls));
    stateIntactBranch(S,
                      {0, {exact(30), exact(70)}, exact(100), Each.Diversion});
    solve(S);
    EXPECT_EQ(S.known(S.edge(0, 0)), Each.Expected);
  }
}

TEST(IntactBranches, OneThatOnlyLosesFlowKeepsItsZeros) {
  FlowConstraints S = diamond(exact(40));
  stateIntactBranch(S, {0,
                        {exact(0), exact(100)},
                        exact(100),
                        IntactBranch::Likely,
                        /*OnlyLoses=*/true});
  solve(S);
  EXPECT_EQ(S.known(S.edge(0, 1)), exact(40));
}

TEST(IntactBranches, ThreadedFlowIsMissingFromItsSuccessorAlone) {
  FlowConstraints S = diamond(exact(80));
  stateIntactBranch(S, {0,
                        {exact(30), exact(70)},
                        exact(100),
                        IntactBranch::Likely,
                        /*OnlyLoses=*/true,
                        {0}});
  solve(S);
  EXPECT_EQ(S.known(S.edge(0, 0)), about(10));
}

TEST(Conditions, AreInheritedOnlyByABranchThatRunsAsOften) {
  for (auto [Calls, Expected] : {std::pair{exact(100), exact(30)},
                                 {about(100), about(30)},
                                 {exact(80), about(40)}}) {
    FlowConstraints S = diamond(Calls);
    solve(S, [&] { inheritCounts(S, 0, exact(100), {exact(30), exact(70)}); });
    EXPECT_EQ(S.known(S.edge(0, 0)), Expected);
  }
}

TEST(Conditions, TheFirstOperandOfAnAndIsAFloorForFalse) {
  FlowConstraints S = diamond(exact(100));
  solve(S, [&] { inheritFloor(S, 0, {exact(30), exact(70)}, /*IsOr=*/false); });
  EXPECT_EQ(S.known(S.edge(0, 1)).floor(), 70U);
  EXPECT_EQ(S.known(S.edge(0, 0)).floor(), 0U);
}

TEST(CaseValues, AddUpUnlessOtherValuesMayJoinThem) {
  for (Count Rest : {exact(5), Count::unknown()}) {
    FlowConstraints S = diamond(exact(100));
    stateValues(S, S.edge(0, 0), {exact(20), exact(45)}, Rest, Quality::Exact);
    solve(S);
    EXPECT_EQ(S.known(S.edge(0, 0)).isExact(), Rest.isKnown());
    EXPECT_EQ(S.known(S.edge(0, 0)).floor(), 65 + Rest.valueOr(0));
  }
}

TEST(Inlining, ACopyHasAllOfTheCalleeOrNoMore) {
  FlowConstraints All = diamond(exact(100)), Part = diamond(exact(50));
  stateInlinedBranch(All, 0, {exact(10), exact(90)}, Quality::Exact);
  solve(All);
  EXPECT_EQ(All.known(All.edge(0, 0)), exact(10));
  stateInlinedBranch(Part, 0, {exact(10), exact(90)}, Quality::Unknown);
  Part.prior(0, {9, 1});
  solve(Part);
  EXPECT_EQ(Part.known(Part.edge(0, 0)), about(10));
}

TEST(Inlining, NoCopyDoesWhatTheCalleeNeverDid) {
  FlowConstraints S = diamond(exact(50));
  stateInlinedBranch(S, 0, {exact(0), exact(90)}, Quality::Unknown);
  solve(S);
  EXPECT_EQ(S.known(S.edge(0, 1)), exact(50));
}

TEST(Evidence, FirmEvidenceOutranksLoose) {
  FlowConstraints S = diamond(exact(1000));
  stateMeasured(S, 0, {{200, /*IsFirm=*/true}, {400, /*IsFirm=*/false}});
  solve(S);
  EXPECT_NEAR(double(S.known(S.edge(0, 0)).value()), 200, 10);
  EXPECT_FALSE(S.known(S.edge(0, 0)).isExact());
}

TEST(Evidence, AnExactContextProves) {
  FlowConstraints S = diamond(exact(1000));
  stateMeasured(S, 0, {{200, true, /*IsExact=*/true}, {std::nullopt, true}});
  solve(S);
  EXPECT_EQ(S.known(S.edge(0, 1)), exact(800));
}

TEST(CountedLoops, AreExactUnlessFlowMayLeak) {
  for (bool MayLeak : {false, true}) {
    FlowConstraints S = loop(exact(10));
    stateTripCount(S, {1, 0}, 8, MayLeak);
    solve(S);
    EXPECT_EQ(S.known(S.block(1)), MayLeak ? about(80) : exact(80));
  }
}

TEST(Trips, KeepTheirMean) {
  for (double Mean : {1.0, 1.5, 4.0, 7.3, 250.2}) {
    double Chance = 0, Trips = 0;
    for (TripBin Bin : tripsAround(Mean)) {
      Chance += Bin.Chance;
      Trips += Bin.Chance * double(Bin.Trips);
    }
    EXPECT_NEAR(Chance, 1, 1e-9);
    EXPECT_NEAR(Trips, Mean, 0.02 * Mean);
  }
}

TEST(Peeling, EachCopyTakesOneTrip) {
  FlowConstraints S = graph(exact(100), {{1, 3}, {2, 3}, {2, 3}, {}});
  suggestRow(S, {{1, 0.2}, {2, 0.3}, {10, 0.5}}, {{0, 0}, {1, 0}, {2, 0}},
             /*EndsInLoop=*/true);
  solve(S);
  EXPECT_EQ(S.known(S.block(1)), about(80));
  EXPECT_EQ(S.known(S.block(2)), about(400));
}

/// A guard, a check, a vector loop of four lanes, a middle block and the old
/// loop.
static std::vector<LoopPart> vectorised(double FailChance) {
  std::vector<LoopPart> Parts{{LoopPart::Enough, 0, {4, 1}, 1, 4},
                              {LoopPart::Check, 1, {4, 2}, 1, 0, FailChance},
                              {LoopPart::Loop, 2, {3, 2}, 1, 4},
                              {LoopPart::NoneLeft, 3, {5, 4}, 0},
                              {LoopPart::Loop, 4, {5, 4}, 1, 1},
                              {}};
  Parts[4].IsOld = true;
  return Parts;
}

TEST(GuardedLoops, DivideTheTripsOfAVectorisedLoop) {
  using Taken = std::array<double, 2>;
  GuardedLoops Loops(/*IsUnrolled=*/false);
  Loops.send({{3, 1}, {8, 10}, {14, 100}}, 0,
             [](BlockId Block) { return vectorised(0)[Block]; });
  EXPECT_EQ(Loops.tallies().lookup(0), (Taken{1, 110}));
  EXPECT_EQ(Loops.tallies().lookup(2), (Taken{110, 210}));
  EXPECT_EQ(Loops.tallies().lookup(3), (Taken{10, 100}));
  EXPECT_EQ(Loops.tallies().lookup(4), (Taken{101, 102}));
}

TEST(GuardedLoops, LeaveAllTripsToTheOldLoopWhenACheckFails) {
  GuardedLoops Loops(/*IsUnrolled=*/false);
  Loops.send({{8, 2}}, 0, [](BlockId Block) { return vectorised(0.5)[Block]; });
  EXPECT_EQ(Loops.tallies().lookup(4), (std::array<double, 2>{1, 7}));
}

TEST(FoldedCopies, TheOthersMakeUpForOne) {
  // The original had 100 and 100. A copy with 80 of that always went left.
  CopyBalance Balance;
  OriginalBranch Original = Balance.add(2);
  Balance.noteShift(Original, {40, 40}, {80, 0});
  Balance.count(Original, {about(20), about(20)});
  Balance.count(Original.swapped(), {about(40), about(40)});
  auto Due = Balance.correct(Original.swapped(), {about(40), about(40)});
  ASSERT_EQ(Due.size(), 2U);
  EXPECT_NEAR(Due[0].Taken.value_or(0), 200.0 / 3, 1e-9);
  EXPECT_TRUE(Balance.correct(Original, {exact(20), exact(20)}).empty());
  Balance.clear();
  EXPECT_TRUE(Balance.correct(Original, {about(20), about(20)}).empty());
}
