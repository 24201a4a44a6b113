/// \file
/// What a function's weights claim at one point of a pipeline, and what is
/// known of its counts there. It outlives the IR that it describes.

#ifndef FLOWKEEP_LIB_AUDIT_STATE_H
#define FLOWKEEP_LIB_AUDIT_STATE_H

#include "ProfileData/MeasuredProfile.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class ConstantInt;
} // namespace llvm

namespace flowkeep {

/// A branch, switch or select.
struct Choice {
  bool isSelect() const { return !SelectName.empty(); }
  bool hasWeights() const { return !Weights.empty(); }

  unsigned Block;
  std::string SelectName;
  /// Ids follow an instruction through the pipeline. A copy gets a new one, and
  /// its original's as `Parent`. Zero is no id.
  uint32_t Id = 0;
  uint32_t Parent = 0;
  /// By successor index: from the weights, or else LLVM's static guess.
  llvm::SmallVector<double, 2> Probabilities;
  /// Empty if there are none, or all are zero.
  llvm::SmallVector<uint32_t, 2> Weights;
  /// It has LLVM's marker for weights that a pass could not know.
  bool IsMarkedUnknown = false;
  /// The operand that it decides by, and the values of a switch's cases.
  std::string Condition;
  std::vector<const llvm::ConstantInt *> Cases;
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
  bool IsEntryMarkedUnknown = false;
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
