/// \file
/// What the editor's source files share.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_EDITOR_EDIT_H
#define FLOWKEEP_LIB_PROFILEUPDATE_EDITOR_EDIT_H

#include "Profile/Arithmetic.h"
#include "Profile/Sites.h"
#include "flowkeep/ProfileUpdate/CFGEditor.h"

namespace flowkeep {

/// Spans one edit. An edit may be made of others, and only the outermost one
/// leaves the function in a state to be checked.
class CFGEditor::Edit {
public:
  Edit(CFGEditor &Editor, llvm::StringRef Name);
  Edit(const Edit &) = delete;
  Edit &operator=(const Edit &) = delete;
  ~Edit();

  /// For an edit that turned out not to apply. Returns false.
  bool cancel() {
    Applied = false;
    return false;
  }

private:
  CFGEditor &Editor;
  llvm::StringRef Name;
  bool Applied = true;
};

/// The selects of \p BB now run a different number of times.
void demoteSelects(FunctionProfile &P, llvm::BasicBlock &BB);

/// Gives each phi of \p Target one entry for each of the \p NumEdges from
/// \p From, with the value that it has for \p Like.
void setPhiEntries(llvm::BasicBlock &Target, llvm::BasicBlock &From,
                   unsigned NumEdges, llvm::BasicBlock &Like);

/// Tells \p DTU how the successors of \p BB differ from \p Before.
void updateDominators(llvm::DomTreeUpdater *DTU, llvm::BasicBlock &BB,
                      llvm::ArrayRef<llvm::BasicBlock *> Before);

/// Deletes \p V and its operands as far as they are unused. Calls are spared,
/// because their callees' counts include them.
void eraseIfDead(llvm::Value *V);

} // namespace flowkeep

#endif
