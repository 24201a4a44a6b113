#include "Flow/LinearAlgebra.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

/// Anything smaller is what rounding has left of a zero.
constexpr double Tiny = 1e-9;
static bool isZero(double X) { return std::abs(X) < Tiny; }

/// Makes \p Column one in \p Row, and zero in all others.
static void pivot(Matrix &Rows, size_t Row, size_t Column) {
  std::vector<double> &Own = Rows[Row];
  double Divisor = Own[Column];
  std::vector<size_t> Used;
  for (auto [Index, Entry] : enumerate(Own))
    if (Entry != 0) {
      Entry /= Divisor;
      Used.push_back(Index);
    }
  for (std::vector<double> &Other : Rows)
    if (double Factor = Other[Column]; &Other != &Own && Factor != 0)
      for (size_t Index : Used) {
        double Old = Other[Index], New = Old - (Factor * Own[Index]);
        Other[Index] = std::abs(New) < Tiny / 100 * std::abs(Old) ? 0 : New;
      }
}

ColumnSpace::ColumnSpace(Matrix Given, unsigned NumFree, unsigned NumGiven)
    : Rows(std::move(Given)), NumFree(NumFree) {
  for (unsigned Column : seq(NumGiven)) {
    auto Rest = drop_begin(Rows, Pivots.size());
    auto Largest = max_element(Rest, [&](const auto &A, const auto &B) {
      return std::abs(A[Column]) < std::abs(B[Column]);
    });
    if (Largest != Rest.end() && !isZero((*Largest)[Column])) {
      std::swap(*Largest, *Rest.begin());
      pivot(Rows, Pivots.size(), Column);
      Pivots.push_back(Column);
    } else if (Column >= NumFree) {
      Identities.push_back(read(Column));
      Identities.back()[Column] = -1;
    }
  }
}

Combination ColumnSpace::read(unsigned Column) const {
  Combination Terms;
  for (auto [Pivot, Row] : zip(Pivots, Rows))
    if (Pivot >= NumFree && !isZero(Row[Column]))
      Terms[Pivot] = Row[Column];
  return Terms;
}

bool ColumnSpace::areEqual(unsigned A, unsigned B) const {
  size_t NumFreeRows = lower_bound(Pivots, NumFree) - Pivots.begin();
  return all_of(drop_begin(Rows, NumFreeRows),
                [&](const auto &Row) { return isZero(Row[A] - Row[B]); });
}

std::optional<Combination> ColumnSpace::express(unsigned Column) const {
  if (any_of(drop_begin(Rows, Pivots.size()),
             [&](const auto &Row) { return !isZero(Row[Column]); }))
    return std::nullopt;
  // Whole factors read better, and terms that are added better than the others.
  auto Cost = [](const Combination &Terms) {
    return sum_of(map_range(Terms.values(), [](double Factor) {
      return 4 + (Factor < 0) + !isZero(std::abs(Factor) - 1);
    }));
  };
  Combination Best = read(Column);
  for (int Before = INT_MAX; std::exchange(Before, Cost(Best)) > Cost(Best);)
    for (const Combination &Zero : Identities)
      for (auto [Shared, Factor] : Zero) {
        if (!Best.contains(Shared))
          continue;
        Combination Other = Best;
        double Times = Best[Shared] / Factor;
        for (auto [Term, Own] : Zero)
          Other[Term] -= Times * Own;
        Other.remove_if([](auto &Term) { return isZero(Term.second); });
        if (Cost(Other) < Cost(Best))
          Best = std::move(Other);
      }
  return Best;
}

/// The simplex method with Bland's rule. The last row is the objective, and
/// \p Basis has the variable of each other row. Returns the least value, or
/// NaN if rounding has made it go in circles.
static double minimise(Matrix &Table, std::vector<size_t> &Basis) {
  size_t Right = Table.back().size() - 1;
  for (size_t Left = 100 * (Right + Table.size()); Left; --Left) {
    size_t Column = find_if(Table.back(), [](double X) { return X < -Tiny; }) -
                    Table.back().begin();
    std::optional<std::tuple<double, size_t, size_t>> Best;
    for (auto [Row, Variable] : enumerate(Basis))
      if (Column < Right && Table[Row][Column] > Tiny) {
        std::tuple Own(std::max(Table[Row][Right], 0.0) / Table[Row][Column],
                       Variable, Row);
        Best = std::min(Own, Best.value_or(Own));
      }
    if (!Best)
      return -Table.back()[Right];
    pivot(Table, std::get<2>(*Best), Column);
    Basis[std::get<2>(*Best)] = Column;
  }
  return NAN;
}

std::optional<std::vector<std::pair<double, double>>>
extremes(Matrix Table, const Matrix &Objectives) {
  size_t Right = Table.front().size() - 1;
  // First, each row has a made-up variable, and their sum is brought to zero.
  std::vector<size_t> Basis(Table.size(), Right);
  std::vector<double> Lack(Right + 1);
  for (auto [Index, Row] : enumerate(Table)) {
    Basis[Index] += Index;
    for (auto [Sum, Entry] : zip(Lack, Row))
      Sum -= Entry;
  }
  Table.push_back(std::move(Lack));
  if (!(minimise(Table, Basis) <= 100 * Tiny))
    return std::nullopt;
  for (auto [Row, Variable] : enumerate(Basis))
    for (size_t Column = 0; Variable >= Right && Column != Right; ++Column)
      if (!isZero(Table[Row][Column]))
        pivot(Table, Row, Variable = Column);

  auto Least = [&](ArrayRef<double> Objective, double Sign) {
    for (auto [Index, Entry] : enumerate(Table.back()))
      Entry = Index == Right ? 0 : Sign * Objective[Index];
    for (auto [Row, Variable] : enumerate(Basis))
      if (Variable < Right)
        pivot(Table, Row, Variable);
    return minimise(Table, Basis);
  };
  std::vector<std::pair<double, double>> Results;
  for (const std::vector<double> &Objective : Objectives) {
    double Low = Least(Objective, 1), High = -Least(Objective, -1);
    if (std::isnan(Low + High))
      return std::nullopt;
    Results.emplace_back(Low, High);
  }
  return Results;
}

} // namespace flowkeep
