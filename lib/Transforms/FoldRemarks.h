/// \file
/// Reports what SimplifyCFG did to a function. LLVM's pass reports nothing, so
/// each fold is told from what has become of a block or a branch.

#ifndef FLOWKEEP_LIB_TRANSFORMS_FOLDREMARKS_H
#define FLOWKEEP_LIB_TRANSFORMS_FOLDREMARKS_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/ValueHandle.h"

namespace flowkeep {

class FoldRemarks {
public:
  /// Notes the blocks of \p F, unless nobody has asked for remarks.
  explicit FoldRemarks(llvm::Function &F);
  /// Emits a remark for each block or branch that has changed since.
  void emit() const;

private:
  struct Block {
    llvm::WeakVH Self;
    llvm::WeakVH Terminator;
    llvm::WeakVH Condition;
    std::string Name;
    llvm::DebugLoc Location;
    unsigned Opcode;
    unsigned NumSuccessors;
    bool IsReachable;
    bool IsEmpty;
  };
  struct Fold {
    llvm::StringRef Name;
    llvm::StringRef Text;
  };

  static std::optional<Fold> foldOfBranch(const Block &Old);
  static std::optional<Fold> foldOfBlock(const Block &Old);

  llvm::Function &F;
  std::vector<Block> Blocks;
};

} // namespace flowkeep

#endif
