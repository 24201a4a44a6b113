/// \file
/// A function's CFG, and how the condition of each branch is computed. It
/// points to no instruction, so it outlives any change to the function.

#ifndef FLOWKEEP_LIB_PROFILE_DECISIONS_H
#define FLOWKEEP_LIB_PROFILE_DECISIONS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ValueHandle.h"
#include <optional>
#include <vector>

namespace llvm {
class ConstantInt;
class Function;
} // namespace llvm

namespace flowkeep {

struct Decisions {
  /// A pure instruction, a phi, a constant, or a leaf: any other value.
  struct Node {
    /// Zero for a leaf or a constant.
    unsigned Opcode = 0;
    unsigned Predicate = 0;
    llvm::Type *Type = nullptr;
    llvm::ConstantInt *Constant = nullptr;
    llvm::SmallVector<unsigned, 2> Operands = {};
    /// For a phi, the block that each operand comes from.
    llvm::SmallVector<unsigned, 0> From = {};
    /// For a leaf or a phi, the node that has taken its place in a later form.
    std::optional<unsigned> Successor = std::nullopt;
  };

  struct Block {
    /// Of the terminator.
    unsigned Opcode;
    llvm::SmallVector<unsigned, 2> Targets = {};
    /// For a branch or a switch, its condition. For any other terminator with
    /// several targets, a leaf that stands for it.
    unsigned Condition = 0;
    llvm::SmallVector<llvm::ConstantInt *, 0> Cases = {};
    llvm::SmallVector<unsigned, 0> Phis = {};
    /// The block that has taken its place in a later form.
    std::optional<unsigned> Successor = std::nullopt;
  };

  std::vector<Node> Nodes;
  std::vector<Block> Blocks;
};

class DecisionRecorder {
public:
  /// \p Blocks are all of a function's, with the entry first.
  explicit DecisionRecorder(llvm::ArrayRef<llvm::BasicBlock *> Blocks);

  /// Fills in each `Successor`, from a record of the changed function.
  void linkTo(DecisionRecorder &Later);

  Decisions Result;

private:
  unsigned nodeFor(llvm::Value *V, unsigned Depth = 0);
  void completePhis();

  llvm::DenseMap<llvm::Value *, unsigned> NodeNumbers, BlockNumbers;
  /// By node, and by block. They follow a value that is replaced.
  std::vector<llvm::WeakTrackingVH> Values, Blocks;
  std::vector<unsigned> Heights;
  size_t NumComplete = 0;
};

} // namespace flowkeep

#endif
