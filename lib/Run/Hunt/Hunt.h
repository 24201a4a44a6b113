/// \file
/// Gives the prover many modules, each in a process of its own, and keeps the
/// smallest example of each cause of wrong weights.

#ifndef FLOWKEEP_LIB_RUN_HUNT_HUNT_H
#define FLOWKEEP_LIB_RUN_HUNT_HUNT_H

#include "Prove/Prove.h"
#include "Run/Audit/Pipeline.h"
#include "Run/Process.h"

namespace flowkeep {

struct HuntOptions {
  /// The modules to try as they are, and then to mutate.
  std::vector<std::string> Inputs;
  /// For plugins and passes.
  std::vector<std::string> Flags;
  uint64_t Seed;
  /// How many modules to try.
  unsigned Budget;
  /// The limits for the search, for one module, and for shrinking one example.
  /// Zero is no limit for the first two, and leaves examples unshrunk.
  unsigned SearchSeconds, ModuleSeconds, ShrinkSeconds;
  double Tolerance;
};

struct Fault {
  /// As in `Answer`, or else how the pass crashed.
  std::string Cause;
  /// How many instructions, or modules for a crash, showed it.
  unsigned NumSeen = 0;
  /// Has the profile that shows it.
  std::shared_ptr<llvm::Module> Example;
  /// Absent for a crash.
  std::optional<Answer> Verdict;
};

struct HuntResult {
  unsigned NumModules = 0;
  /// The branches, switches and selects that the pass changed, and those of
  /// them that the prover decided.
  unsigned NumChanged = 0, NumDecided = 0;
  /// The most often seen first.
  std::vector<Fault> Faults;
};

llvm::Expected<HuntResult> hunt(const Pipeline &Passes,
                                const HuntOptions &Options,
                                llvm::LLVMContext &Ctx, Scratch &Files);

} // namespace flowkeep

#endif
