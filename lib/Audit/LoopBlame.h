/// \file
/// The tracker follows a pipeline of loop passes as one pass. This notes which
/// of them touched each branch, so that the right one is blamed.

#ifndef FLOWKEEP_LIB_AUDIT_LOOPBLAME_H
#define FLOWKEEP_LIB_AUDIT_LOOPBLAME_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <vector>

namespace llvm {
class Function;
class Instruction;
class Value;
class MDNode;
} // namespace llvm

namespace flowkeep {

class LoopBlame {
public:
  void start(llvm::Function &Looping);
  /// \p Pass has changed something.
  void note(llvm::StringRef Pass);

  /// The last pass that gave \p I new weights, or else the first that gave it
  /// new targets. For a select, the last that changed or moved it. Empty if
  /// there is none.
  llvm::StringRef passFor(const llvm::Instruction &I) const;
  /// The first pass that changed a branch, or else anything.
  std::optional<llvm::StringRef> mainPass() const;

private:
  struct Mark {
    const llvm::MDNode *Weights = nullptr;
    uint64_t Targets = 0;
    bool IsConditional = false;
    llvm::StringRef Pass;
    const llvm::Value *Condition = nullptr;
  };

  llvm::Function *F = nullptr;
  std::vector<Mark> Marks; ///< By block number.
  struct SelectMark {
    const llvm::MDNode *Weights = nullptr;
    const llvm::Value *Block = nullptr, *Condition = nullptr;
    llvm::StringRef Pass;
  };
  llvm::DenseMap<const llvm::Instruction *, SelectMark> Selects;
  llvm::StringRef FirstOnBranch;
  llvm::StringRef FirstOnCondition;
  llvm::StringRef First;
};

} // namespace flowkeep

#endif
