#include "Flow/LinearAlgebra.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"
#include <random>

using namespace llvm;
using namespace flowkeep;

TEST(ColumnSpace, ExpressesWhatTheGivenColumnsSpan) {
  std::mt19937_64 Random(1);
  for ([[maybe_unused]] unsigned Round : seq(200)) {
    unsigned NumGiven = 1 + (Random() % 6);
    std::vector<double> Factors(NumGiven);
    for (double &Factor : Factors)
      Factor = double(Random() % 5) - 2;
    Matrix Rows(1 + (Random() % 8));
    for (std::vector<double> &Row : Rows) {
      double Sum = 0;
      for (double Factor : Factors)
        Sum += Factor * Row.emplace_back(double(Random() % 3));
      Row.insert(Row.end(), {Sum, 0});
    }
    // Only the last column tells this row from a row of zeros.
    Rows.emplace_back(NumGiven + 2).back() = 1;

    ColumnSpace Space(Rows, 0, NumGiven);
    EXPECT_FALSE(Space.express(NumGiven + 1));
    Combination Found = Space.express(NumGiven).value_or(Combination());
    for (const std::vector<double> &Row : Rows) {
      double Sum = 0;
      for (auto [Column, Factor] : Found)
        Sum += Factor * Row[Column];
      EXPECT_NEAR(Sum, Row[NumGiven], 1e-6);
    }
  }
}

TEST(ColumnSpace, IgnoresFreeColumns) {
  ColumnSpace Space({{1, 0, 1, 1}, {0, 1, 1, 2}}, 1, 2);
  EXPECT_TRUE(Space.areEqual(1, 2));
  EXPECT_FALSE(Space.areEqual(1, 3));
}

/// The range of one cell in a table with two rows and two columns is known in
/// closed form from its margins.
TEST(Extremes, AreTheFrechetBounds) {
  for (int Row : seq(11))
    for (int Column : seq(11)) {
      auto Ranges = extremes({{1, 1, 1, 1, 10},
                              {1, 1, 0, 0, double(Row)},
                              {1, 0, 1, 0, double(Column)}},
                             {{1, 0, 0, 0}})
                        .value_or(std::vector<std::pair<double, double>>());
      ASSERT_EQ(Ranges.size(), 1U);
      EXPECT_NEAR(Ranges[0].first, std::max(Row + Column - 10, 0), 1e-6);
      EXPECT_NEAR(Ranges[0].second, std::min(Row, Column), 1e-6);
    }
}

TEST(Extremes, NeedASolution) {
  EXPECT_FALSE(extremes({{1, 1, 5}, {1, 0, 7}}, {{1, 0}}));
}
