/// \file
/// Changes a function's CFG and its counts together.
///
/// Each edit is one call, so the counts cannot be forgotten. An edit states
/// only what it knows, and commit() has the solver fill in the rest.
///
///     CFGEditor Editor(FAM.getResult<ProfileAnalysis>(F), &DTU);
///     if (Editor.canSplitEdge(E))
///       Editor.splitEdge(E);
///
/// Every edit must keep the program's behaviour; exact counts rest on that. An
/// edit that adds or removes executions of a call leaves the callee's counts
/// behind, so avoid those, or use inlineCall(). A function without a profile
/// can be edited too, and keeps the probabilities of any weights that it has.

#ifndef FLOWKEEP_PROFILEUPDATE_CFGEDITOR_H
#define FLOWKEEP_PROFILEUPDATE_CFGEDITOR_H

#include "flowkeep/Flow/SolverOptions.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <functional>
#include <string>
#include <vector>

namespace llvm {
class BranchInst;
class CallBase;
class ConstantInt;
class DomTreeUpdater;
class SwitchInst;
class TargetTransformInfo;
class Value;
} // namespace llvm

namespace flowkeep {

struct EditorOptions {
  SolverOptions Solver;
  /// The checking mode. If set, every edit is committed at once, and this is
  /// then called with its name and with what commit() returned.
  std::function<void(llvm::Function &, llvm::StringRef Edit,
                     llvm::ArrayRef<std::string> Conflicts)>
      AfterEdit;
};

class CFGEditor {
public:
  /// \p DTU, if given, is kept current by every edit.
  explicit CFGEditor(FunctionProfile &Profile,
                     llvm::DomTreeUpdater *DTU = nullptr,
                     EditorOptions Options = {});
  CFGEditor(const CFGEditor &) = delete;
  CFGEditor &operator=(const CFGEditor &) = delete;
  /// Commits.
  ~CFGEditor();

  /// Solves what the edits left open, and writes the counts and `!prof` to the
  /// IR. Returns a description of each conflict that had to be repaired: either
  /// the profile was false, or an edit did not keep its contract.
  std::vector<std::string> commit();

  /// \name Blocks
  /// @{

  /// Returns the new block, which starts at \p At.
  llvm::BasicBlock &splitBlock(llvm::Instruction &At);

  /// Returns false if \p BB is not the only successor of its only predecessor.
  bool mergeIntoPredecessor(llvm::BasicBlock &BB);

  /// Removes the predecessors of \p Target that hold only phis and a jump, and
  /// that \p Wanted accepts, where the phis allow it. Returns whether any went.
  bool removeForwarders(llvm::BasicBlock &Target,
                        llvm::function_ref<bool(llvm::BasicBlock &)> Wanted);

  /// \p BB has no predecessor.
  void deleteBlock(llvm::BasicBlock &BB);
  bool deleteUnreachableBlocks();

  /// Sends \p Exits, which all end in `ret` or all in `resume`, to one new
  /// block that does. None of them holds a `musttail` call.
  llvm::BasicBlock &mergeExits(llvm::ArrayRef<llvm::BasicBlock *> Exits);
  /// @}

  /// \name Edges
  /// @{

  /// Not an edge of an `indirectbr`, nor one to a landing pad.
  static bool canSplitEdge(Edge E);
  llvm::BasicBlock &splitEdge(Edge E);

  /// Sends \p E to \p Target. The flow on \p E gets to \p Rejoin both before
  /// and after the edit, without passing the source of \p E again; if there is
  /// no such block, pass null, and all counts downstream become estimates.
  ///
  /// The phis of the new target take the values that they had through the old
  /// one; if that was not among their predecessors, the caller adds them.
  void redirectEdge(Edge E, llvm::BasicBlock &Target, llvm::BasicBlock *Rejoin);

  /// Makes \p Jump conditional. Both edges lead to its old target until one is
  /// split or redirected. Returns the true edge, which is \p Taken times.
  Edge addEdge(llvm::BranchInst &Jump, llvm::Value &Condition,
               Count Taken = {});

  /// \p E is never taken. It leaves a conditional branch, or is a switch case,
  /// or the unwind edge of an invoke.
  void removeEdge(Edge E);
  /// @}

  /// \name Terminators
  /// @{

  /// The old edges whose flow one new edge takes over.
  using Sources = llvm::SmallVector<Edge, 1>;

  /// The general edit. \p New, which is in no block yet, replaces the
  /// terminator of \p BB, and its successor I takes over the flow and the phi
  /// values of \p Flow[I]. Those edges leave \p BB, or blocks without effects
  /// that now become unreachable. The flow of an edge that is listed several
  /// times divides in a way that is not known.
  void replaceTerminator(llvm::BasicBlock &BB, llvm::Instruction &New,
                         llvm::ArrayRef<Sources> Flow);

  /// The branch or switch that \p Kept leaves always goes to that target.
  void foldBranch(Edge Kept);

  void invertBranch(llvm::BranchInst &Branch);

  /// Gives \p Value, which the default took, a case with the same target.
  Edge addCase(llvm::SwitchInst &Switch, llvm::ConstantInt &Value,
               Count Taken = {});

  /// Removes the cases at the successor indices that \p Remove accepts. Each is
  /// never taken, or leads where the default does. This replaces \p Switch.
  void removeCases(llvm::SwitchInst &Switch,
                   llvm::function_ref<bool(unsigned)> Remove);

  /// Applies LLVM's `foldBranchToCommonDest`, if it finds that legal and cheap.
  bool foldToCommonDestination(llvm::BranchInst &Branch,
                               const llvm::TargetTransformInfo *TTI,
                               unsigned BonusThreshold);
  /// @}

  /// \name Branches and selects
  /// @{

  /// The block at which \p Branch closes a triangle or a diamond, or null.
  static llvm::BasicBlock *joinOf(const llvm::BranchInst &Branch);
  /// Hoists the arms, which are safe to speculate, and turns the join's phis
  /// into selects.
  void branchToSelect(llvm::BranchInst &Branch);

  /// \p Select has a scalar condition. Returns the new branch.
  llvm::BranchInst &selectToBranch(llvm::SelectInst &Select);

  /// Whether both successors of \p Branch are its own, and do the same.
  static bool canMergeArms(const llvm::BranchInst &Branch);
  /// Replaces \p Branch with one copy of its successors.
  void mergeArms(llvm::BranchInst &Branch);
  /// @}

  /// \name Copies
  /// @{

  /// Whether \p Blocks can be copied, and \p Entering moved to the copy.
  static bool canClone(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                       llvm::ArrayRef<Edge> Entering);

  /// Copies \p Blocks and moves \p Entering, edges into them from elsewhere, to
  /// the copy, with their share of the flow. Returns the copies in order.
  llvm::SmallVector<llvm::BasicBlock *>
  cloneRegion(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
              llvm::ArrayRef<Edge> Entering);

  /// \p Entering all lead to one block, and their flow always leaves it by its
  /// successor \p Leaving. Gives them a copy that jumps there, and returns it.
  llvm::BasicBlock &threadEdges(llvm::ArrayRef<Edge> Entering,
                                unsigned Leaving);

  /// Inlines \p Call, and takes its share out of \p Callee, the profile of the
  /// function that it calls. Returns false if that cannot be inlined here.
  bool inlineCall(llvm::CallBase &Call, FunctionProfile &Callee);
  /// @}

  /// \name Notifications
  /// For code that has made its edit itself, and has updated the dominator
  /// trees. Notify before making any other edit.
  /// @{

  /// \p E now leads to a new block that jumps to its old target.
  void edgeWasSplit(Edge E);
  /// \p Head now jumps to \p Tail, which holds the end of it.
  void blockWasSplit(llvm::BasicBlock &Head, llvm::BasicBlock &Tail);
  /// \p Gone, which may have been freed, was appended to \p Into.
  void blockWasMerged(llvm::BasicBlock &Into, const llvm::BasicBlock *Gone);
  /// \p Gone, which may have been freed, was unreachable or only forwarded.
  void blockWasDeleted(const llvm::BasicBlock *Gone);
  void branchWasInverted(llvm::BasicBlock &BB);
  /// Any other edit. \p Blocks are all those that are new, or whose terminator
  /// or flow has changed. The solver derives their counts from those around.
  void blocksWereChanged(llvm::ArrayRef<llvm::BasicBlock *> Blocks);
  /// @}

private:
  class Edit;

  void updateWeights(llvm::Instruction &I, llvm::ArrayRef<Count> BySuccessor);
  void forgetBetween(llvm::BasicBlock &Start, llvm::BasicBlock *Rejoin,
                     llvm::BasicBlock &Source);
  void divideFlow(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                  llvm::ArrayRef<llvm::BasicBlock *> Copies, Count Part,
                  Count Whole);

  /// Stands in for the profile of a function that has none.
  std::optional<FunctionProfile> Scratch;
  FunctionProfile &P;
  llvm::DomTreeUpdater *DTU;
  EditorOptions Options;
  unsigned Depth = 0;
  bool KeepsProbabilities = false;
  bool Uncommitted = false;
};

} // namespace flowkeep

#endif
