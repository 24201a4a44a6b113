#include "Audit/Walk/Mixture.h"
#include "Audit/Tuning.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace flowkeep {

namespace {

/// One successor must have its share of the runs of its branch.
struct Share {
  struct Part {
    size_t Walk;
    /// How much more often the walk takes it than its probability allows.
    double Excess;
    /// How often the walk would take the rarer of it and the others.
    double Scale;
  };

  /// As a part of the rarer side's count.
  double error(ArrayRef<double> Times) const {
    double Excess = 0, Scale = 0;
    for (const Part &P : Parts) {
      Excess += Times[P.Walk] * P.Excess;
      Scale += Times[P.Walk] * P.Scale;
    }
    return Excess == 0 ? 0 : std::abs(Excess) / Scale;
  }

  /// Scales the walks with an excess against those with a lack. Where there are
  /// only those of one kind, they cannot be taken.
  void restore(MutableArrayRef<double> Times) const {
    double Over = 0, Under = 0;
    for (const Part &P : Parts)
      (P.Excess > 0 ? Over : Under) += Times[P.Walk] * std::abs(P.Excess);
    double Factor = Over && Under ? std::sqrt(Under / Over) : 0;
    for (const Part &P : Parts)
      if (P.Excess != 0)
        Times[P.Walk] *= P.Excess > 0 || !Factor ? Factor : 1 / Factor;
  }

  const Function *Owner;
  std::vector<Part> Parts;
};

} // namespace

static std::vector<Share> sharesOf(ArrayRef<Walk> Walks) {
  MapVector<Walk::Site, Share> Shares;
  for (auto [Index, Own] : enumerate(Walks)) {
    MapVector<const Instruction *, double> Runs;
    for (auto [Where, Passed] : Own.Counts)
      if (const auto *I = dyn_cast<Instruction>(Where.first);
          I && I->hasMetadata(LLVMContext::MD_prof))
        Runs[I] += double(Passed);
    for (auto [I, Total] : Runs) {
      SmallVector<uint32_t, 2> Weights = measuredWeights(*I);
      double All = sum_of(Weights, 0.0);
      for (auto [Successor, Weight] : enumerate(Weights)) {
        Walk::Site Where{I, Successor};
        Shares[Where].Owner = I->getFunction();
        Shares[Where].Parts.push_back(
            {Index,
             ((double(Own.Counts.lookup(Where)) * All) - (Total * Weight)) /
                 All,
             Total * std::min<double>(Weight, All - Weight) / All});
      }
    }
  }
  return {Shares.values().begin(), Shares.values().end()};
}

/// Returns the share that is furthest off, or null if all are near enough.
static const Share *fit(ArrayRef<Share> Shares, MutableArrayRef<double> Times) {
  const Share *Worst = nullptr;
  for (unsigned Sweep = 0; Sweep != InventTuning::MaxSweeps; ++Sweep) {
    for (const Share &S : Shares)
      S.restore(Times);
    Worst = &*max_element(Shares, [&](const Share &A, const Share &B) {
      return A.error(Times) < B.error(Times);
    });
    if (Worst->error(Times) < InventTuning::WeightError / 10)
      break;
  }
  return Worst->error(Times) < InventTuning::WeightError / 2 ? nullptr : Worst;
}

/// The least scale at which whole numbers are near enough.
static std::vector<uint64_t> round(ArrayRef<Share> Shares,
                                   ArrayRef<double> Times) {
  std::vector<double> Whole(Times.size());
  double Largest = *max_element(Times);
  for (int Bits = 1; Largest && Bits != InventTuning::MaxTimesBits; ++Bits) {
    for (auto [Own, Exact] : zip(Whole, Times))
      Own = std::round(std::ldexp(Exact / Largest, Bits));
    if (all_of(Shares, [&](const Share &S) {
          auto IsTaken = [&](ArrayRef<double> In) {
            return any_of(S.Parts, [&](auto &P) { return In[P.Walk] != 0; });
          };
          return IsTaken(Whole) == IsTaken(Times) &&
                 S.error(Whole) < InventTuning::WeightError;
        }))
      break;
  }
  return {Whole.begin(), Whole.end()};
}

Mixture mixToMatchWeights(ArrayRef<Walk> Walks) {
  std::vector<Share> Shares = sharesOf(Walks);
  if (Shares.empty())
    return {std::vector<uint64_t>(Walks.size(), 1), {}};
  Mixture Result;
  std::vector<double> Start(Walks.size(), 1), Times = Start;
  while (const Share *Worst = fit(Shares, Times)) {
    for (auto [Own, Factor] : zip(Walks, Start))
      if (Own.Counts.contains({&Worst->Owner->front(), Walk::Entered}))
        Factor = 0;
    Times = Start;
  }
  Result.Times = round(Shares, Times);
  for (const Share &S : Shares)
    if (none_of(S.Parts, [&](auto &P) { return Result.Times[P.Walk]; }))
      Result.Unmatched.push_back(S.Owner);
  return Result;
}

} // namespace flowkeep
