/// \file
/// Proves counts in a module that LLVM annotated while FlowKeep was not there.
///
/// Its weights do not say which were measured. They are all true in a function
/// where no flow can have leaked, if those of the whole module fit together.

#ifndef FLOWKEEP_LIB_LOAD_STOCK_ANNOTATED_H
#define FLOWKEEP_LIB_LOAD_STOCK_ANNOTATED_H

#include "Load/Stock/StockCounts.h"

namespace flowkeep {

/// Gives only the functions whose counts are all exact. \p M must not have been
/// optimised since it was annotated.
StockCounts proveAnnotated(llvm::Module &M, llvm::FunctionAnalysisManager &FAM);

} // namespace flowkeep

#endif
