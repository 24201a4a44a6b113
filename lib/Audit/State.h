/// \file
/// What a function's weights claim at one point of a pipeline, and what is
/// known of its counts there. It outlives the IR that it describes.

#ifndef FLOWKEEP_LIB_AUDIT_STATE_H
#define FLOWKEEP_LIB_AUDIT_STATE_H

#include "ProfileData/MeasuredProfile.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace flowkeep {

/// A branch, switch or select.
struct Choice {
  bool isSelect() const { return !SelectName.empty(); }

  unsigned Block;
  std::string SelectName;
  /// Ids follow an instruction through the pipeline. A copy gets a new one, and
  /// its original's as `Parent`. Zero is no id.
  uint32_t Id = 0;
  uint32_t Parent = 0;
  /// By successor index: from the weights, or else LLVM's static guess.
  llvm::SmallVector<double, 2> Probabilities;
  bool HasWeights = false;
  llvm::SmallVector<Count, 2> Counts;
  /// How often it chose, which may be exact where `Counts` are not.
  Count Runs;
  /// The source, if it is known. The text lasts as long as the LLVMContext.
  llvm::StringRef File;
  unsigned Line = 0;
  /// The loop pass that made it so, among several that ran as one.
  llvm::StringRef Pass;
};

struct FunctionState {
  struct Block {
    std::string Name;
    llvm::SmallVector<unsigned, 2> Successors;
    Count Runs;
  };

  /// \p P may have no counts. Choices get no ids.
  static FunctionState of(const FunctionProfile &P);
  /// The same state with the counts of a run. Null means that it did not run.
  FunctionState measuredBy(const MeasuredFunction *Truth) const;

  std::string Name;
  std::optional<uint64_t> EntryCount;
  bool CallsItself = false;
  std::vector<Block> Blocks;
  /// In the order of forEachChoice().
  std::vector<Choice> Choices;
};

void forEachChoice(llvm::Function &F,
                   llvm::function_ref<void(llvm::Instruction &)> Visit);

/// Differs, all but certainly, if the state or the calls that it makes would.
uint64_t fingerprintOf(const FunctionProfile &P);

} // namespace flowkeep

#endif
