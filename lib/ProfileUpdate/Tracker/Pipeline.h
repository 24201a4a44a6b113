/// \file
/// Puts the tracker around every pass of a pipeline.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_PIPELINE_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_PIPELINE_H

#include "flowkeep/Flow/SolverOptions.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace flowkeep {

class FlowConstraints;
class ProfileTracker;

/// Hears of each constraint system, and of the pass that it was solved for.
using SolutionListener = std::function<void(
    llvm::Function &, llvm::StringRef Pass, const FlowConstraints &)>;

struct TrackerOptions {
  SolverOptions Solver;
  /// Follow the counts, but leave the IR, `!prof` included, as the passes do.
  bool OnlyWatch = false;
  /// Nobody will see the result, so tags need not be removed from it.
  bool DiscardsIR = false;
  /// Give `!irr_loop` weights also to the headers that passes have made.
  bool AddsLoopHints = false;
  SolutionListener AfterSolving = nullptr;
  /// Whether the profile may also hold the counts of other modules.
  std::function<bool()> HasOtherModules = nullptr;
};

/// One run of a pass that the tracker follows.
struct PassRun {
  llvm::StringRef ClassName;
  llvm::Module &M;
  /// The functions that it was given and that still exist.
  llvm::ArrayRef<llvm::Function *> Functions;
  bool IsModulePass;
  ProfileTracker &Tracker;
};

/// Hears of a pipeline while its module has a profile. A *nested pipeline* is a
/// module pass that only runs other passes, on each function or on the call
/// graph.
class PassObserver {
public:
  virtual ~PassObserver() = default;

  /// Before anything else, whether or not \p M has a profile.
  virtual void beforePipeline(llvm::Module & /*M*/) {}
  /// Before a nested pipeline or a module pass.
  virtual void beforeModule(llvm::Module &, ProfileTracker &) {}
  virtual void afterNestedPipeline(llvm::Module &, ProfileTracker &) {}
  virtual void beforePass(const PassRun &) {}
  /// The counts are up to date.
  virtual void afterPass(const PassRun &, bool /*Changed*/) {}
  /// A pass inside the one that is being followed, as a loop pass is, has
  /// changed the IR.
  virtual void afterInnerPass(llvm::StringRef /*ClassName*/) {}
  /// The IR may be written out or compared next, so no tag may stay in it.
  virtual void removeTags() {}
  /// The profile is about to be replaced.
  virtual void beforeLoading() {}
};

/// Does nothing to a module until that has a profile. \p Builder must have
/// instrumentation callbacks, and must not have registered its analyses yet.
void followPipeline(llvm::PassBuilder &Builder, TrackerOptions Options,
                    std::vector<std::shared_ptr<PassObserver>> Observers);

} // namespace flowkeep

#endif
