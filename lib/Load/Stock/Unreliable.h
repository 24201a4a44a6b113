/// \file
/// Finds the functions whose counters may not say what this IR did in training.

#ifndef FLOWKEEP_LIB_LOAD_STOCK_UNRELIABLE_H
#define FLOWKEEP_LIB_LOAD_STOCK_UNRELIABLE_H

#include "Load/Stock/Counters.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace flowkeep {

llvm::DenseSet<const llvm::Function *>
findUnreliable(llvm::Module &M, llvm::ArrayRef<FunctionCounters> All,
               llvm::function_ref<bool(const llvm::CallBase &)> MayHaveRun);

} // namespace flowkeep

#endif
