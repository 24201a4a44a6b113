/// \file
/// What the copies of each original branch owe to each of its successors, so
/// that together they still have its counts. This knows no IR.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_COPYBALANCE_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_COPYBALANCE_H

#include "ProfileUpdate/Tracker/Models/Rules.h"

namespace flowkeep {

/// Names the edges of an original branch, in the order that a copy has them.
struct OriginalBranch {
  explicit operator bool() const { return NumEdges; }
  unsigned edge(unsigned Successor) const {
    return FirstEdge + (Successor ^ IsSwapped);
  }
  OriginalBranch swapped() const {
    return {FirstEdge, NumEdges, !IsSwapped, IsShare};
  }

  unsigned FirstEdge = 0;
  unsigned NumEdges = 0;
  bool IsSwapped = false;
  /// This copy has only a share of the original's flow.
  bool IsShare = false;
};

class CopyBalance {
public:
  OriginalBranch add(unsigned NumEdges);

  /// A copy was thought to divide its flow as \p Before, and has turned out to
  /// run as \p After.
  void noteShift(OriginalBranch From, llvm::ArrayRef<double> Before,
                 llvm::ArrayRef<double> After);
  /// Adds a copy to those that share the debt, unless its counts are exact.
  void count(OriginalBranch From, llvm::ArrayRef<Count> Counts);
  /// Once all copies are counted: what one should have in place of \p Counts.
  /// Empty if that is much the same.
  llvm::SmallVector<Measured, 2> correct(OriginalBranch From,
                                         llvm::ArrayRef<Count> Counts) const;
  /// Forgets the debts and the copies, but not the originals.
  void clear() { Edges.assign(Edges.size(), {}); }

private:
  struct Account {
    double Owed = 0;
    double InCopies = 0;
  };
  std::vector<Account> Edges;
};

} // namespace flowkeep

#endif
