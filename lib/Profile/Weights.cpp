#include "Profile/Weights.h"
#include "Profile/Tuning.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ProfDataUtils.h"
#include <numeric>

using namespace llvm;

namespace flowkeep {

SmallVector<uint32_t, 2> readWeights(const Instruction &I) {
  SmallVector<uint32_t, 2> Weights;
  size_t NumSuccessors = I.isTerminator() ? I.getNumSuccessors() : 2;
  if (!extractBranchWeights(I, Weights) || Weights.size() != NumSuccessors)
    Weights.clear();
  return Weights;
}

/// Empty if \p BySuccessor call for no weights.
static SmallVector<uint32_t, 2> weightsFor(ArrayRef<Count> BySuccessor) {
  if (BySuccessor.size() < 2 ||
      all_of(BySuccessor, [](Count C) { return C.isExactZero(); }))
    return {};
  uint64_t Largest = 0;
  for (Count C : BySuccessor)
    Largest = std::max(Largest, C.valueOr(0));
  uint64_t Scale = calculateCountScale(Largest);
  SmallVector<uint32_t, 2> Weights;
  for (Count C : BySuccessor) {
    // An edge that was taken keeps a weight, as do all that may have been if
    // the block is only thought not to have run.
    bool Live = Largest ? C.valueOr(0) != 0 : !C.isExactZero();
    Weights.push_back(std::max<uint64_t>(C.valueOr(0) / Scale, Live));
  }
  return Weights;
}

static bool roundsTo(ArrayRef<uint32_t> Weights, ArrayRef<Count> BySuccessor) {
  Count Total = sum(BySuccessor).value_or(Count::unknown());
  double AllWeights = std::accumulate(Weights.begin(), Weights.end(), 0.0);
  if (Total.quality() != Quality::Estimated || AllWeights == 0)
    return false;
  return all_of(zip(Weights, BySuccessor), [&](auto Pair) {
    auto [Weight, Successor] = Pair;
    if (Weight == 0 || Successor.isExactZero())
      return Weight == Successor.value();
    return std::abs((Weight / AllWeights * double(Total.value())) -
                    double(Successor.value())) < 1;
  });
}

bool weightsAgree(const Instruction &I, ArrayRef<Count> BySuccessor) {
  MDNode *Prof = I.getMetadata(LLVMContext::MD_prof);
  // An indirect invoke has one `!prof`, and its targets are worth more. A
  // catchswitch may have none.
  if (isValueProfileMD(Prof) || isa<CatchSwitchInst>(I))
    return true;
  SmallVector<uint32_t, 2> Wanted = weightsFor(BySuccessor),
                           Present = readWeights(I);
  if (isBranchWeightMD(Prof) && Present.empty())
    return false;
  if (hasBranchWeightOrigin(Prof))
    return Wanted.empty() || roundsTo(Present, BySuccessor);
  // A branch that is only thought not to have run says nothing of its
  // probabilities.
  if (!Wanted.empty() && Present.empty() &&
      all_of(BySuccessor, [](Count C) { return C.valueOr(0) == 0; }))
    return true;
  if (Wanted.empty())
    return BySuccessor.size() < 2 ||
           all_of(Present, [](uint32_t W) { return W == 0; });
  return Present == Wanted || roundsTo(Present, BySuccessor);
}

void writeProbabilities(Instruction &I, double True, double False) {
  constexpr double Scale = 1 << 30;
  auto Weight = uint32_t(Scale * std::clamp(True / (True + False), 0.0, 1.0));
  setBranchWeights(I, {Weight, uint32_t(Scale) - Weight}, /*IsExpected=*/false);
}

bool writeWeights(Instruction &I, ArrayRef<Count> BySuccessor) {
  if (weightsAgree(I, BySuccessor))
    return false;
  if (SmallVector<uint32_t, 2> Weights = weightsFor(BySuccessor);
      !Weights.empty())
    setBranchWeights(I, Weights, /*IsExpected=*/false);
  else
    I.setMetadata(LLVMContext::MD_prof, nullptr);
  return true;
}

static bool sameProbabilities(ArrayRef<uint32_t> A, ArrayRef<uint32_t> B,
                              double Tolerance) {
  double TotalA = std::accumulate(A.begin(), A.end(), 0.0);
  double TotalB = std::accumulate(B.begin(), B.end(), 0.0);
  return A.size() == B.size() && all_of(zip(A, B), [&](auto Pair) {
           auto [X, Y] = Pair;
           return std::abs((X * TotalB) - (Y * TotalA)) <=
                  Tolerance * TotalA * TotalB;
         });
}

bool changesProbabilities(const Instruction &I, ArrayRef<Count> BySuccessor) {
  SmallVector<uint32_t, 2> Present = readWeights(I);
  return Present.size() > 1 && !weightsAgree(I, BySuccessor) &&
         !sameProbabilities(Present, weightsFor(BySuccessor),
                            WeightTuning::Changed);
}

void refreshProbabilities(Instruction &I, ArrayRef<Count> BySuccessor) {
  if (!hasBranchWeightMD(I))
    return;
  SmallVector<uint32_t, 2> Present = readWeights(I);
  if (any_of(BySuccessor, [](Count C) { return C.valueOr(0) != 0; }) &&
      BySuccessor.size() >= 2) {
    if (SmallVector<uint32_t, 2> Weights = weightsFor(BySuccessor);
        !sameProbabilities(Present, Weights, WeightTuning::Unchanged))
      setBranchWeights(I, Weights, hasBranchWeightOrigin(I));
  } else if (Present.size() < 2) {
    I.setMetadata(LLVMContext::MD_prof, nullptr);
  }
}

void refreshCallProfile(CallBase &Call, Count Runs) {
  MDNode *Prof = Call.getMetadata(LLVMContext::MD_prof);
  uint64_t Total = 0;
  // The two weights of an invoke are those of its edges.
  if (!Prof || (Call.isTerminator() && !isValueProfileMD(Prof)) ||
      !extractProfTotalWeight(Prof, Total) || !Total ||
      !(Runs.valueOr(0) || Runs.isExact()))
    return;
  if (std::abs(double(Total) - double(Runs.value())) >
      (Runs.isExact() ? 0 : 1 + (WeightTuning::Changed * double(Total))))
    scaleProfData(Call, Runs.value(), Total);
}

/// LLVM reads the largest value as "no count".
static uint64_t entryValue(Count Calls) {
  return std::min(Calls.valueOr(0), UINT64_MAX - 1);
}

bool entryCountAgrees(const Function &F, Count Calls) {
  std::optional<Function::ProfileCount> Entry = F.getEntryCount();
  return Entry && Entry->getCount() == entryValue(Calls);
}

void writeEntryCount(Function &F, Count Calls) {
  if (!entryCountAgrees(F, Calls))
    F.setEntryCount(entryValue(Calls));
}

} // namespace flowkeep
