/// \file
/// The profiles that a pass is tried on. All but the module's own are sums of
/// walks, so a run could produce each of them.

#ifndef FLOWKEEP_LIB_PROVE_TRIALS_H
#define FLOWKEEP_LIB_PROVE_TRIALS_H

#include "Audit/Walk/Walker.h"

namespace flowkeep {

struct Trial {
  /// Such as "the module's own profile".
  std::string Name;
  /// A copy of the module that has this profile.
  std::shared_ptr<llvm::Module> Input;
  bool IsMadeUp;
  /// It takes every walk.
  bool IsFull = false;
  /// What is special about it, such as " when counts are large".
  llvm::StringRef Condition = "";
};

class Trials {
public:
  /// \p M loses its profile. With \p AnyFunction, a walk may also start in a
  /// function that only the module calls.
  Trials(llvm::Module &M, uint64_t Seed, bool AnyFunction);

  /// The plainest come first.
  std::vector<Trial> All;

  /// The runs of `M`, and what each started from.
  std::vector<Walk> Walks;
  struct Start {
    llvm::Function *Root;
    std::unique_ptr<Inputs> Given;
  };
  std::vector<Start> Starts;

private:
  void walkFrom(llvm::Function &F, Walker &Runner, int64_t MaxSteps);
  void add(const llvm::Twine &Name, llvm::ArrayRef<uint64_t> Times);
  std::vector<uint64_t> choose(std::optional<unsigned> NumWalks);
  std::vector<uint64_t> scale(std::vector<uint64_t> Times,
                              uint64_t Largest) const;

  llvm::Module &M;
  std::mt19937_64 Random;
  /// The walks from each function whose counts differ.
  llvm::MapVector<const llvm::Function *, std::vector<size_t>> Different;
};

} // namespace flowkeep

#endif
