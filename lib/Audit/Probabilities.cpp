#include "Audit/Probabilities.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace flowkeep {

SmallVector<ProbabilityRange, 2>
allowedProbabilities(const FunctionState &State, const Choice &C) {
  // More than any count, and small enough to add up.
  constexpr double Unlimited = 1e30;
  SmallVector<ProbabilityRange, 2> Ranges;
  double AllLow = 0, AllHigh = 0;
  unsigned NumUnlimited = 0;
  for (auto [Index, Successor] : enumerate(C.Counts)) {
    Count Limit = Successor;
    if (!Successor.isExact() && !C.isSelect())
      Limit = State.Blocks[State.Blocks[C.Block].Successors[Index]].Runs;
    Ranges.push_back({double(Successor.floor()),
                      Limit.isExact() ? double(Limit.value()) : Unlimited});
    AllLow += Ranges.back().Low;
    AllHigh += Limit.isExact() ? Ranges.back().High : 0;
    NumUnlimited += !Limit.isExact();
  }

  for (ProbabilityRange &Own : Ranges) {
    bool IsUnlimited = Own.High == Unlimited;
    double OthersLow = AllLow - Own.Low;
    double OthersHigh = NumUnlimited > unsigned(IsUnlimited)
                            ? Unlimited
                            : AllHigh - (IsUnlimited ? 0 : Own.High);
    if (C.Runs.isExact() && C.Runs.value()) {
      auto Total = double(C.Runs.value());
      Own = {std::max(Own.Low, Total - OthersHigh) / Total,
             std::min(Own.High, Total - OthersLow) / Total};
    } else {
      Own = {OthersHigh ? Own.Low / (Own.Low + OthersHigh) : 1,
             Own.High ? Own.High / (Own.High + OthersLow) : 0};
    }
  }
  return Ranges;
}

double distance(ArrayRef<double> Probabilities,
                ArrayRef<ProbabilityRange> Allowed) {
  double Excess = 0, Lack = 0;
  for (auto [Chance, Range] : zip(Probabilities, Allowed)) {
    Excess += std::max(Chance - Range.High, 0.0);
    Lack += std::max(Range.Low - Chance, 0.0);
  }
  return std::max(Excess, Lack);
}

double distanceByTarget(const FunctionState &State, const Choice &C,
                        ArrayRef<ProbabilityRange> Allowed) {
  if (C.isSelect())
    return distance(C.Probabilities, Allowed);
  SmallMapVector<unsigned, std::pair<double, ProbabilityRange>, 4> Targets;
  for (auto [Target, Chance, Range] :
       zip(State.Blocks[C.Block].Successors, C.Probabilities, Allowed)) {
    auto &[Total, Limits] = Targets[Target];
    Total += Chance;
    Limits = {Limits.Low + Range.Low, Limits.High + Range.High};
  }
  return distance(to_vector<4>(make_first_range(Targets.values())),
                  to_vector<4>(make_second_range(Targets.values())));
}

} // namespace flowkeep
