/// \file
/// Inserts the counters that a plan calls for.

#ifndef FLOWKEEP_LIB_TRANSFORMS_INSTRUMENT_EDGEPROBES_H
#define FLOWKEEP_LIB_TRANSFORMS_INSTRUMENT_EDGEPROBES_H

#include "ProfileData/Shape.h"

namespace llvm {
class Function;
class GlobalVariable;
} // namespace llvm

namespace flowkeep {

/// \p F gets the elements of \p Counters from \p First on. The array's last
/// element belongs to no function, and takes increments that are not wanted.
void insertEdgeProbes(llvm::Function &F, const CounterPlan &Plan,
                      llvm::GlobalVariable &Counters, uint64_t First,
                      bool Atomic);

} // namespace flowkeep

#endif
