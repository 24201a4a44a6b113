/// \file
/// What `flowkeep solve` and `flowkeep layout` print.

#ifndef FLOWKEEP_LIB_REPORT_GRAPHLISTING_H
#define FLOWKEEP_LIB_REPORT_GRAPHLISTING_H

#include "Run/GraphFile.h"
#include "flowkeep/Layout/Layout.h"

namespace flowkeep {

/// \p Profi may be null.
void printSolution(llvm::raw_ostream &OS, const GraphFile &File,
                   const GraphSolution &Ours, const GraphSolution *Profi,
                   bool AsJSON);

/// Each order comes with the name of its algorithm.
void printOrders(llvm::raw_ostream &OS, const GraphFile &File,
                 const LayoutGraph &G,
                 llvm::ArrayRef<std::pair<llvm::StringRef, BlockOrder>> Orders,
                 bool AsJSON);

/// Such as "calls = 10, a -> b = 12".
std::string describeConflict(const GraphFile &File,
                             const GraphSolution::Conflict &Facts);

} // namespace flowkeep

#endif
