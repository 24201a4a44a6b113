#include "flowkeep/Flow/Count.h"
#include "llvm/Support/raw_ostream.h"
#include <gtest/gtest.h>

using namespace flowkeep;
using Counts = llvm::SmallVector<Count, 2>;

TEST(Count, KeepsTheWeakerQuality) {
  EXPECT_EQ(Count::exact(2).plus(Count::exact(3)), Count::exact(5));
  EXPECT_EQ(Count::exact(2).plus(Count::estimated(3)), Count::estimated(5, 2));
  EXPECT_EQ(Count::exact(5).minus(Count::estimated(3)), Count::estimated(2));
  EXPECT_EQ(Count::estimated(9, 5).minus(Count::exact(3)),
            Count::estimated(6, 2));
  EXPECT_EQ(Count::zero().plus(Count::unknown()), Count::unknown());
  EXPECT_EQ(Count::estimated(9, 5).demoted(), Count::estimated(9));
}

TEST(Count, ReportsWhatDoesNotFit) {
  EXPECT_EQ(Count::exact(UINT64_MAX).plus(Count::exact(1)), std::nullopt);
  EXPECT_EQ(Count::exact(1).minus(Count::exact(2)), std::nullopt);
  EXPECT_EQ(sum({Count::exact(UINT64_MAX), Count::exact(1), Count::zero()}),
            std::nullopt);
}

TEST(Count, AShareIsExactOnlyIfForced) {
  Count C = Count::exact(UINT64_MAX - 1), Whole = Count::exact(8);
  EXPECT_EQ(C.share(Count::zero(), Whole), Count::zero());
  EXPECT_EQ(C.share(Whole, Whole), C);
  EXPECT_EQ(C.share(Count::exact(4), Whole), Count::estimated(UINT64_MAX / 2));
  EXPECT_EQ(C.share(Whole.demoted(), Whole.demoted()), C.demoted());
}

TEST(Count, ApportionsWithoutLosingAny) {
  Count One = Count::exact(1), Ten = Count::exact(10);
  EXPECT_EQ(
      apportion(Count::exact(2), {One, One, One}),
      (Counts{Count::estimated(1), Count::estimated(0), Count::estimated(1)}));
  EXPECT_EQ(apportion(One, {Count::zero(), Ten}), (Counts{Count::zero(), One}));
  EXPECT_EQ(apportion(Count::exact(11), {One, Ten}), (Counts{One, Ten}));
}

TEST(Count, ParsesWhatItPrints) {
  for (Count C : {Count::unknown(), Count::exact(UINT64_MAX),
                  Count::estimated(7), Count::estimated(7, 3)}) {
    std::string Text;
    llvm::raw_string_ostream(Text) << C;
    EXPECT_EQ(Count::parse(Text), C) << Text;
  }
  for (const char *Text : {"", "-1", "1x", "7>=3", "18446744073709551616"})
    EXPECT_EQ(Count::parse(Text), std::nullopt) << Text;
}
