/// \file
/// Linear equations and linear programs over small dense matrices, whose
/// entries are mostly small whole numbers.

#ifndef FLOWKEEP_LIB_FLOW_LINEARALGEBRA_H
#define FLOWKEEP_LIB_FLOW_LINEARALGEBRA_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/MapVector.h"
#include <optional>
#include <vector>

namespace flowkeep {

/// By row.
using Matrix = std::vector<std::vector<double>>;

/// The factor of each column that has one.
using Combination = llvm::SmallMapVector<unsigned, double, 4>;

/// Says which columns of a matrix are sums of multiples of its first columns.
class ColumnSpace {
public:
  /// The first \p NumGiven columns may be used. The first \p NumFree of those
  /// are left out of the results.
  ColumnSpace(Matrix Rows, unsigned NumFree, unsigned NumGiven);

  /// With few terms, though not always the fewest.
  std::optional<Combination> express(unsigned Column) const;
  /// Whether the two differ only by free columns.
  bool areEqual(unsigned A, unsigned B) const;

private:
  Combination read(unsigned Column) const;

  Matrix Rows;
  unsigned NumFree;
  /// The column that each of the first rows was solved for.
  std::vector<unsigned> Pivots;
  /// Combinations of given columns that are zero.
  std::vector<Combination> Identities;
};

/// The least and the greatest of each of \p Objectives over all `x >= 0` that
/// solve \p Equations, whose last column is the right side. Returns nothing if
/// no solution is found. The objectives must be bounded.
std::optional<std::vector<std::pair<double, double>>>
extremes(Matrix Equations, const Matrix &Objectives);

} // namespace flowkeep

#endif
