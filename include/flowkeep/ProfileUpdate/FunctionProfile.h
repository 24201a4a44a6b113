/// \file
/// The counts of one function, by block, edge and select.

#ifndef FLOWKEEP_PROFILEUPDATE_FUNCTIONPROFILE_H
#define FLOWKEEP_PROFILEUPDATE_FUNCTIONPROFILE_H

#include "flowkeep/Flow/BlockCounts.h"
#include <memory>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class SelectInst;
} // namespace llvm

namespace flowkeep {

/// Named by successor index, so switch cases that share a target stay apart.
struct Edge {
  llvm::BasicBlock *From;
  unsigned Index;

  llvm::BasicBlock *target() const;
};

/// A pass gets one from ProfileAnalysis, and changes it through CFGEditor.
class FunctionProfile {
public:
  /// No profile: every count is unknown.
  explicit FunctionProfile(llvm::Function &F);
  FunctionProfile(FunctionProfile &&) noexcept;
  FunctionProfile &operator=(FunctionProfile &&) noexcept;
  ~FunctionProfile();

  llvm::Function &function() const { return *F; }

  /// Whether the function was profiled at all.
  bool hasCounts() const;

  Count entryCount() const;
  Count count(const llvm::BasicBlock &BB) const;
  Count count(Edge E) const;
  /// Less than the block's count if flow leaks at an earlier call.
  Count count(const llvm::Instruction &I) const;
  BlockCounts counts(const llvm::BasicBlock &BB) const;
  SelectCounts counts(const llvm::SelectInst &Select) const;

  /// \name Raw access
  /// What CFGEditor is built on. Nothing is checked, or written to the IR, so
  /// a pass should use the editor instead.
  /// @{

  /// The reference lasts until erase(). A block starts out with an unknown
  /// count, one unknown edge for each successor, and no leak.
  BlockCounts &at(const llvm::BasicBlock &BB);
  SelectCounts &at(const llvm::SelectInst &Select);
  /// Returns the counts that \p BB had. It is only a key, and may be freed.
  std::optional<BlockCounts> erase(const llvm::BasicBlock *BB);
  /// @}

private:
  struct Tables;
  llvm::Function *F;
  std::unique_ptr<Tables> Data;
};

} // namespace flowkeep

#endif
