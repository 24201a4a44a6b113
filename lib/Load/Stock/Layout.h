/// \file
/// Records where LLVM would count in a function, in terms of its own CFG.

#ifndef FLOWKEEP_LIB_LOAD_STOCK_LAYOUT_H
#define FLOWKEEP_LIB_LOAD_STOCK_LAYOUT_H

#include "ProfileData/BuildRecords.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// It leaves \p F as it was.
StockLayout stockLayoutOf(llvm::Function &F,
                          llvm::FunctionAnalysisManager &FAM);

} // namespace flowkeep

#endif
