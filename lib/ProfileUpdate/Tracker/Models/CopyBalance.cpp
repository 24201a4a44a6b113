#include "ProfileUpdate/Tracker/Models/CopyBalance.h"
#include "ProfileUpdate/Tracker/Tuning.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace flowkeep {

OriginalBranch CopyBalance::add(unsigned NumEdges) {
  Edges.resize(Edges.size() + NumEdges);
  return {unsigned(Edges.size()) - NumEdges, NumEdges};
}

void CopyBalance::noteShift(OriginalBranch From, ArrayRef<double> Before,
                            ArrayRef<double> After) {
  if (double Thought = sum_of(Before, 0.0); Thought > 0) {
    double Scale = sum_of(After, 0.0) / Thought;
    for (auto [Index, Was, Is] : enumerate(Before, After))
      Edges[From.edge(Index)].Owed += (Scale * Was) - Is;
  }
}

static bool isSettled(ArrayRef<Count> Counts) {
  return count_if(Counts, [](Count C) { return !C.isExact(); }) < 2;
}

void CopyBalance::count(OriginalBranch From, ArrayRef<Count> Counts) {
  if (!isSettled(Counts))
    for (auto [Index, Taken] : enumerate(Counts))
      Edges[From.edge(Index)].InCopies += double(Taken.value());
}

SmallVector<Measured, 2> CopyBalance::correct(OriginalBranch From,
                                              ArrayRef<Count> Counts) const {
  if (isSettled(Counts))
    return {};
  SmallVector<Measured, 2> Due;
  double Runs = 0, Scaled = 0, Shift = 0;
  for (auto [Index, Taken] : enumerate(Counts)) {
    auto [Owed, InCopies] = Edges[From.edge(Index)];
    double Factor =
        InCopies > 0 ? std::max(1 + (Owed / InCopies), CalleeTuning::LeastKept)
                     : 1;
    Runs += double(Taken.value());
    Scaled += Factor * double(Taken.value());
    Due.push_back({Factor * double(Taken.value()), /*IsFirm=*/false});
  }
  for (auto [Edge, Taken] : zip(Due, Counts)) {
    Edge.Taken = Scaled > 0 ? Edge.Taken.value_or(0) * Runs / Scaled : 0;
    Shift += std::abs(*Edge.Taken - double(Taken.value()));
  }
  if (Shift <= 2 + (CalleeTuning::LeastShift * Runs))
    Due.clear();
  return Due;
}

} // namespace flowkeep
