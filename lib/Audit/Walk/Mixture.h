/// \file
/// Chooses how often to take each walk, so that their sum has the probabilities
/// of the module's weights. The method is iterative scaling.

#ifndef FLOWKEEP_LIB_AUDIT_WALK_MIXTURE_H
#define FLOWKEEP_LIB_AUDIT_WALK_MIXTURE_H

#include "Audit/Walk/Walker.h"

namespace flowkeep {

struct Mixture {
  /// By walk. All are one if no walk meets weights.
  std::vector<uint64_t> Times;
  /// Functions whose weights no mixture has. Their walks are not taken.
  std::vector<const llvm::Function *> Unmatched;
};

Mixture mixToMatchWeights(llvm::ArrayRef<Walk> Walks);

} // namespace flowkeep

#endif
