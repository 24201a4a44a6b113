/// \file
/// The checks that a function's counts must pass. They change nothing.

#ifndef FLOWKEEP_LIB_PROFILE_CONSISTENCY_H
#define FLOWKEEP_LIB_PROFILE_CONSISTENCY_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include <string>
#include <vector>

namespace flowkeep {

struct Flaw {
  /// The terminator of the block concerned, or a select.
  const llvm::Instruction *At;
  /// What is wrong, with the amounts.
  std::string Message;
};

/// Inflow = count = outflow in every block, and no flow circles unfed.
std::vector<Flaw> findImbalances(const FunctionProfile &P);

/// The entry count and the weights of terminators agree with the counts.
std::vector<Flaw> findWeightMismatches(const FunctionProfile &P);

/// Whether \p Select chooses as often as it runs.
bool selectBalances(const FunctionProfile &P, const llvm::SelectInst &Select);

/// Selects balance, and their weights agree with their counts.
std::vector<Flaw> findSelectFlaws(const FunctionProfile &P);

} // namespace flowkeep

#endif
