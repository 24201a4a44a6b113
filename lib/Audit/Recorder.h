/// \file
/// Turns a pipeline into a sequence of steps: the states in which each pass
/// left the functions that it changed.

#ifndef FLOWKEEP_LIB_AUDIT_RECORDER_H
#define FLOWKEEP_LIB_AUDIT_RECORDER_H

#include "Audit/LoopBlame.h"
#include "Audit/State.h"
#include "ProfileUpdate/Tracker/Pipeline.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/ValueMap.h"
#include <map>

namespace flowkeep {

using SharedState = std::shared_ptr<const FunctionState>;

struct Step {
  enum KindT : uint8_t {
    Input, ///< The module as the profile found it. No pass is to blame.
    Part,  ///< The functions that a pass changed during a walk.
    Whole, ///< All functions, after a module pass or a walk.
  };
  KindT Kind;
  /// After a walk: the pass that changed how often functions are called.
  llvm::StringRef Pass;
  /// Counts the runs of passes. After a walk, it is the first in that walk.
  unsigned Run;
  /// The pass's place in the pipeline, which is the same for every function.
  unsigned Stage;
  std::vector<SharedState> States;
  /// Calls are being inlined, so entry counts mean little until the walk ends.
  bool CallsInFlux = false;
  /// Counts the steps.
  unsigned Number = 0;
};

class StepListener {
public:
  virtual ~StepListener() = default;

  /// \p Functions are those of the step's states.
  virtual void onStep(const Step &, llvm::Module &,
                      llvm::ArrayRef<llvm::Function *> /*Functions*/) {}
  /// A walk or a module pass is next.
  virtual void beforeModule(llvm::Module &) {}
  virtual void beforeRun(unsigned /*Run*/, const PassRun &) {}
  virtual void onInlining(llvm::Function & /*Caller*/,
                          llvm::StringRef /*Callee*/) {}
};

class Recorder : public PassObserver {
public:
  /// \p NameOf gives the name that a pipeline's text has for a class of pass.
  Recorder(std::function<llvm::StringRef(llvm::StringRef)> NameOf,
           std::vector<std::shared_ptr<StepListener>> Listeners);

  /// Functions that the profile says never ran are left out, except these.
  llvm::StringSet<> AlsoWanted;

  void beforeModule(llvm::Module &M, ProfileTracker &Tracker) override;
  void afterNestedPipeline(llvm::Module &M, ProfileTracker &Tracker) override;
  void beforePass(const PassRun &Run) override;
  void afterPass(const PassRun &Run, bool Changed) override;
  void afterInnerPass(llvm::StringRef ClassName) override;
  void removeTags() override;
  void beforeLoading() override;

private:
  struct Entry {
    SharedState State;
    uint64_t Fingerprint = 0;
    /// A hash of the weights alone, which is quick to check after every pass.
    uint64_t Weights = 0;
  };
  struct EntryConfig : llvm::ValueMapConfig<llvm::Function *> {
    enum : uint8_t { FollowRAUW = false };
  };

  /// Returns whether the state of \p F is a new one.
  bool refresh(llvm::Function &F, ProfileTracker &Tracker);
  void identify(llvm::Function &F, FunctionState &State,
                const FunctionState *Previous);
  void tag(llvm::Function &F, const FunctionState &State);
  void recordWhole(Step S, llvm::Module &M, ProfileTracker &Tracker);
  void emit(Step S, llvm::Module &M,
            llvm::ArrayRef<llvm::Function *> Functions);
  void restoreTags(llvm::Module &M);
  unsigned stageOf(llvm::StringRef Pass);

  std::function<llvm::StringRef(llvm::StringRef)> NameOf;
  std::vector<std::shared_ptr<StepListener>> Listeners;
  llvm::ValueMap<llvm::Function *, Entry, EntryConfig> Entries;
  /// By id. Each holds its own index.
  std::vector<llvm::MDNode *> Tags{nullptr};
  llvm::Module *Tagged = nullptr;
  bool HasInput = false;
  LoopBlame Loops;
  unsigned NumRuns = 0;
  unsigned NumSteps = 0;

  /// The present walk, or module pass.
  unsigned FirstRun = 0;
  bool HasChanged = false;
  llvm::StringRef Inliner;
  unsigned InlinerStage = 0;
  llvm::StringRef LastPass;
  std::map<std::pair<llvm::StringRef, unsigned>, unsigned> Stages;
  unsigned NumStages = 0;
  /// How often each pass has run on the function that is being worked on.
  llvm::StringMap<unsigned> Repeats;
  const llvm::Function *Current = nullptr;
};

} // namespace flowkeep

#endif
