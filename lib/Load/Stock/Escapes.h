/// \file
/// Which calls may have failed to return in a training run.
///
/// LLVM derives most counts on the assumption that every call returns. Such a
/// count is proved only if none of the calls that it depends on can have
/// exited, thrown or jumped away.

#ifndef FLOWKEEP_LIB_LOAD_STOCK_ESCAPES_H
#define FLOWKEEP_LIB_LOAD_STOCK_ESCAPES_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class CallBase;
class TargetLibraryInfo;
} // namespace llvm

namespace flowkeep {

/// The ways in which control may leave a call or function without returning.
struct Escape {
  bool any() const { return Jumps || Throws; }
  void add(Escape Other) {
    Jumps |= Other.Jumps;
    Throws |= Other.Throws;
  }

  /// By `exit`, `longjmp` or the like.
  bool Jumps = false;
  bool Throws = false;
};

class Escapes {
public:
  /// Records what \p F may have done. Other functions may have done anything.
  void set(const llvm::Function &F, Escape Known) { ByFunction[&F] = Known; }

  /// Makes unknown the leak or gain of each block where there may be one.
  void openLeaks(FunctionProfile &P, const llvm::TargetLibraryInfo &TLI) const;

  /// What the function of \p P may have done, in the blocks that may have run.
  Escape of(const FunctionProfile &P, const llvm::TargetLibraryInfo &TLI) const;

private:
  Escape of(const llvm::CallBase &Call,
            const llvm::TargetLibraryInfo &TLI) const;

  llvm::DenseMap<const llvm::Function *, Escape> ByFunction;
};

} // namespace flowkeep

#endif
