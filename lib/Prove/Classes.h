/// \file
/// Finds all pairs of paths, before and after a pass, that one input can take.
///
/// Both versions are cut into segments, and run in step from one pair of cuts
/// to the next. Z3 gives an input that no known pair of paths covers, until
/// there is none. Each pair is a *class* of executions, and every count on
/// either side is a sum of the flows through classes.
///
/// The pass is taken to keep the program's behaviour, the run to have no
/// undefined behaviour, and calls to return or throw unless they are
/// `noreturn`.

#ifndef FLOWKEEP_LIB_PROVE_CLASSES_H
#define FLOWKEEP_LIB_PROVE_CLASSES_H

#include "Prove/Invariant.h"
#include "llvm/Support/Error.h"

namespace flowkeep {

struct Classes {
  struct Class {
    /// Pairs of cuts, by number. Zero is the entry, and the exit.
    unsigned From, To;
    /// The columns that each version passes.
    Both<llvm::SmallVector<unsigned, 16>> Passed;
  };

  /// The error says why they could not all be found.
  static llvm::Expected<Classes> find(Version &Before, Version &After);

  std::vector<Class> All;
  unsigned NumNodes;
  /// Whether a run can take each of them, as far as the function itself shows.
  bool AreReal;
};

} // namespace flowkeep

#endif
