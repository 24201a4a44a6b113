/// \file
/// Keeps counts through passes that know nothing of them, by comparing each
/// function before and after. docs/tracker.md explains how.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_PROFILETRACKER_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_PROFILETRACKER_H

#include "ProfileUpdate/Tracker/Follow.h"
#include "ProfileUpdate/Tracker/Models/Folding.h"
#include "ProfileUpdate/Tracker/Models/Inlining.h"
#include "ProfileUpdate/Tracker/Pipeline.h"

namespace flowkeep {

/// `!prof` is rewritten after every pass. The counts themselves stay here, and
/// tags stay in the IR, until flush().
class ProfileTracker {
public:
  ProfileTracker(llvm::FunctionAnalysisManager &FAM, TrackerOptions Options);
  ProfileTracker(const ProfileTracker &) = delete;
  ProfileTracker &operator=(const ProfileTracker &) = delete;
  ~ProfileTracker();

  /// A pass is about to run that may change \p Functions.
  void before(llvm::ArrayRef<llvm::Function *> Functions, PassInfo Pass);
  /// It has run, and says whether it \p Changed anything. Returns whether it
  /// did. Functions that it made are looked for in \p Scope, if that is given.
  bool after(bool Changed, llvm::Module *Scope);

  /// Takes in all of \p M now. When it only watches, the tracker cannot vouch
  /// for the weights of a function that it first meets later.
  void adopt(llvm::Module &M);
  /// Gives a function that the tracker has not met these counts. Nothing is
  /// written to it until a pass has changed it.
  void startFrom(FunctionProfile P);
  /// Null if \p F has no profile, or never ran.
  const FunctionProfile *countsOf(llvm::Function &F);
  /// Each caller, and the name of a callee, that the last pass inlined.
  llvm::ArrayRef<std::pair<llvm::Function *, std::string>> inlined() const {
    return Inlined;
  }

  /// Checks that flow balances in the functions that have just been updated.
  std::vector<std::string> findFlaws() const;

  /// These bracket a walk over the call graph. Estimates drift as one function
  /// is inlined through another, so afterwards what remains of an
  /// inlined function is made to agree with the calls that are left.
  void beforeCGSCCPipeline(llvm::Module &M);
  void afterCGSCCPipeline(llvm::Module &M);

  /// Stores the counts that have changed. A function that a pass clones or
  /// replaces then brings them along.
  void store();
  /// Also removes all tags.
  void flush();
  /// Flushes, and lets go of everything: the IR is about to be changed by a
  /// pass that looks after the counts itself.
  void release();

private:
  struct Tracked;
  class InlinedCalls;

  Tracked *find(llvm::Function &F) const;
  Tracked &track(llvm::Function &F);
  Tracked &adopt(FunctionProfile P);
  void remember(Tracked &T);
  bool isAsRemembered(const Tracked &T) const;
  void update(Tracked &T, llvm::ArrayRef<InlineListener::Event> Events);
  void adoptCoroutineParts(const Change &Split);
  void noteDisturbedCallees(Tracked &T, const Change &C);
  void extendOrigins(llvm::Function *Callee, llvm::BasicBlock &Block);
  bool retireIfGone(Tracked &Callee);
  void takeCalls(Tracked &Callee, Count Calls,
                 Statements StateRemainder = nullptr);
  void dropCalls(Tracked &Callee, uint64_t Calls, unsigned Depth);
  void touch(Tracked &T);
  void publish(Tracked &T);
  void demote(llvm::Function &F);
  void noteDeletions();
  void followReplacement(const Tracked &Gone);
  void adoptNewFunctions(llvm::Module &M);
  Count sumOfCalls(llvm::Function &F);
  void settleFolds(llvm::Module &M);
  void countDirectCalls(llvm::Module &M);

  std::unique_ptr<llvm::FunctionAnalysisManager> PrivateAnalyses;
  llvm::FunctionAnalysisManager &FAM;
  TrackerOptions Options;
  llvm::Module *M = nullptr;
  bool HasAdopted = false;
  llvm::DenseMap<const llvm::Function *, Tracked *> ByFunction;
  std::vector<std::unique_ptr<Tracked>> All;
  /// Those with tags or unstored counts in the IR.
  std::vector<Tracked *> Touched;
  FoldedCopies Folds;

  /// The pass that is running.
  std::vector<Tracked *> Watched;
  PassInfo Pass;
  std::unique_ptr<InlineListener> Listener;
  std::vector<std::pair<llvm::Function *, std::string>> Inlined;
  llvm::SmallVector<llvm::WeakVH, 0> Disturbed;
};

} // namespace flowkeep

#endif
