/// \file
/// Shows why counts have their values, as text or JSON.

#ifndef FLOWKEEP_LIB_REPORT_EXPLANATIONS_H
#define FLOWKEEP_LIB_REPORT_EXPLANATIONS_H

#include "Run/History.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

/// Gives no more than \p MaxReasons for each count.
void printExplanations(llvm::raw_ostream &OS, llvm::ArrayRef<Explanation> All,
                       unsigned MaxReasons);
void printExplanations(llvm::json::OStream &JSON,
                       llvm::ArrayRef<Explanation> All);

} // namespace flowkeep

#endif
