#include "Verify/Accuracy.h"
#include "Profile/Import.h"
#include "Profile/Measured.h"
#include "Profile/Sites.h"
#include "Profile/Weights.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace flowkeep {
namespace {

class Judge {
public:
  explicit Judge(Module &M) : Names(M), Libraries(M.getTargetTriple()) {}

  void add(const FunctionProfile &Truth) {
    Function &F = Truth.function();
    FunctionProfile Claim = recoverProfile(F, {}).Profile;
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    TargetLibraryInfo TLI(Libraries, &F);
    BranchProbabilityInfo Probabilities(F, Loops, &TLI, &Dominators);
    BlockFrequencyInfo Frequencies(F, Probabilities, Loops);
    for (BasicBlock &BB : F) {
      BlockCounts True = Truth.counts(BB);
      Blocks.emplace_back(Frequencies.getBlockProfileCount(&BB).value_or(0),
                          True.Executions.value());
      checkLabels(BB, Claim, Truth);
      if (isa<BranchInst, SwitchInst>(BB.getTerminator()) &&
          True.Edges.size() > 1 && True.outflow().valueOr(0) != 0)
        addBranch(BB, Claim.counts(BB), True, Probabilities);
    }
  }

  Accuracy finish() {
    if (Result.Branches) {
      Result.Misdirected = 100 * Wrong / Decisions;
      Result.Off = 100.0 * NumOff / Result.Branches;
    }
    constexpr size_t MaxListed = 20;
    stable_sort(Misses,
                [](const Miss &A, const Miss &B) { return A.Wrong > B.Wrong; });
    for (const Miss &M : ArrayRef(Misses).take_front(MaxListed))
      Result.Worst.push_back(formatv(
          "{0:f3}% {1}: the edge to '{2}' is given {3:p0} and takes {4:p0}",
          100 * M.Wrong / Decisions, Names.place(*M.Block->getTerminator()),
          Names.of(*M.Target), M.Claimed, M.True));
    double Claimed = 0, True = 0, Shared = 0;
    for (auto [C, T] : Blocks) {
      Claimed += C;
      True += T;
    }
    for (auto [C, T] : Blocks)
      if (C > 0 && T > 0)
        Shared += std::min(C / Claimed, T / True);
    if (Claimed > 0 || True > 0)
      Result.Overlap = 100 * Shared;
    return std::move(Result);
  }

private:
  void addBranch(BasicBlock &BB, const BlockCounts &Claim,
                 const BlockCounts &True,
                 const BranchProbabilityInfo &Probabilities) {
    constexpr double OffBeyond = 0.10;
    auto Runs = double(True.outflow().value());
    SmallMapVector<BasicBlock *, double, 4> Errors;
    for (auto [Index, Succ] : enumerate(successors(&BB)))
      Errors[Succ] += Probabilities.getEdgeProbability(&BB, Index).toDouble() -
                      (double(True.Edges[Index].value()) / Runs);
    double Distance = 0;
    for (auto [Succ, Error] : Errors)
      Distance += std::abs(Error) / 2;

    if (Distance > OffBeyond) {
      auto [Target, Excess] = *max_element(Errors, less_second());
      double Claimed = Probabilities.getEdgeProbability(&BB, Target).toDouble();
      Misses.push_back({Runs * Distance, &BB, Target, Claimed,
                        std::max(Claimed - Excess, 0.0)});
    }
    Decisions += Runs;
    Wrong += Runs * Distance;
    NumOff += Distance > OffBeyond;
    ++Result.Branches;
    Result.WithoutWeights += readWeights(*BB.getTerminator()).empty();
    Result.Exact += Claim.outflow().isExact();
  }

  void checkLabels(BasicBlock &BB, const FunctionProfile &Claim,
                   const FunctionProfile &Truth) {
    auto Check = [&](const Instruction &At, const Twine &What, Count Claimed,
                     Count True) {
      if (Claimed.isExact() && True.isExact() && Claimed != True)
        Result.FalseExact.push_back(formatv(
            "{0}: {1} is labelled exact at {2}, but the run counted {3}",
            Names.place(At), What, Claimed, True));
      else if (True.isExact() && True.value() < Claimed.floor())
        Result.FalseExact.push_back(formatv(
            "{0}: {1} is said to be at least {2}, but the run counted {3}",
            Names.place(At), What, Claimed.floor(), True));
    };
    const Instruction &Terminator = *BB.getTerminator();
    BlockCounts Claimed = Claim.counts(BB), True = Truth.counts(BB);
    Check(Terminator, "its count", Claimed.Executions, True.Executions);
    Check(Terminator, "its exit", Claimed.Exits, True.Exits);
    for (auto [Index, C, T] : enumerate(Claimed.Edges, True.Edges))
      Check(Terminator, "edge " + Twine(Index), C, T);
    for (SelectInst &Select : countedSelects(BB)) {
      Check(Select, "a select's true count", Claim.counts(Select).True,
            Truth.counts(Select).True);
      Check(Select, "a select's false count", Claim.counts(Select).False,
            Truth.counts(Select).False);
    }
  }

  struct Miss {
    double Wrong;
    const BasicBlock *Block;
    /// The successor that is given most too much.
    const BasicBlock *Target;
    double Claimed;
    double True;
  };

  std::vector<Miss> Misses;
  SiteNames Names;
  TargetLibraryInfoImpl Libraries;
  Accuracy Result;
  /// The claimed and the true count of every block.
  std::vector<std::pair<double, double>> Blocks;
  double Decisions = 0;
  double Wrong = 0;
  unsigned NumOff = 0;
};

} // namespace

Expected<Accuracy> compareWithRun(Module &M, const MeasuredProfile &Run) {
  Judge J(M);
  auto Warnings = matchProfile(
      M, Run,
      [&](FunctionProfile &Truth, const MeasuredFunction &) { J.add(Truth); });
  if (!Warnings)
    return Warnings.takeError();
  Accuracy Result = J.finish();
  Result.Warnings = std::move(*Warnings);
  return Result;
}

} // namespace flowkeep
