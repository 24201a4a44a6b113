/// \file
/// Keeps the code of every step, so that each can be run.
///
/// Building the program again after each of the thousands of steps in a walk
/// would take hours. But a pass keeps what a function does, so any version of
/// it can stand in for the one that the walk started with. The module is
/// therefore built once for each walk, as a *base* whose functions are weak,
/// and versions are linked over it as *patches*, many at a time. A function is
/// never patched along with one that has inlined it, and so gets all the calls
/// that it had when its version was made.

#ifndef FLOWKEEP_LIB_AUDIT_VERSIONS_H
#define FLOWKEEP_LIB_AUDIT_VERSIONS_H

#include "Audit/Recorder.h"

namespace flowkeep {

class Versions : public StepListener {
public:
  /// A program to build and run.
  struct Build {
    unsigned Base;
    /// Indices into `Steps`, whose patches go over the base.
    std::vector<unsigned> Patched;
    /// The step that the base itself shows, if nothing is patched.
    std::optional<unsigned> Whole;
  };
  struct Kept {
    Step What;
    /// The bitcode of one function, and the name that it has there.
    std::string Patch;
    std::string LinkName;
  };

  std::vector<std::string> Bases;
  /// Steps that changed nothing, or that cannot be run, are left out.
  std::vector<Kept> Steps;
  std::vector<Build> Builds;

  void onStep(const Step &S, llvm::Module &M,
              llvm::ArrayRef<llvm::Function *> Functions) override;
  void beforeModule(llvm::Module &M) override;
  void beforeRun(unsigned Run, const PassRun &Pass) override;
  void onInlining(llvm::Function &Caller, llvm::StringRef Callee) override;

private:
  struct Batch {
    unsigned Build;
    llvm::StringSet<> Patched;
    llvm::StringSet<> Inlined;
  };
  struct NameConfig : llvm::ValueMapConfig<llvm::GlobalValue *> {
    enum : uint8_t { FollowRAUW = false };
  };

  void keepBase(llvm::Module &M);
  void keepPatch(const Step &S, llvm::Function &F);
  void schedule(llvm::StringRef Name, const llvm::StringSet<> &Inlined);

  llvm::ValueMap<llvm::GlobalValue *, std::string, NameConfig> InBase;
  /// What each function has inlined since the base, directly or not.
  llvm::StringMap<llvm::StringSet<>> InlinedInto;
  std::vector<Batch> Batches;
  std::vector<SharedState> LastStates;
  bool HasPatches = false;
  /// The module has changed since the base, though not in its profile.
  bool IsBaseStale = false;
  bool IsAtStart = false;
};

/// Lets patches refer to everything in \p Base, and replace its functions.
void openForPatching(llvm::Module &Base);

} // namespace flowkeep

#endif
