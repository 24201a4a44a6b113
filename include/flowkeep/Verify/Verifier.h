/// \file
/// Checks the counts that are stored in the IR. It never changes the IR.

#ifndef FLOWKEEP_VERIFY_VERIFIER_H
#define FLOWKEEP_VERIFY_VERIFIER_H

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace flowkeep {

/// Checks that inflow = count = outflow in every block, and that `!prof`
/// agrees. Returns one message for each fault, with the source line, function,
/// block and amounts; or nothing, if \p F has no stored counts to check.
std::optional<std::vector<std::string>> verifyProfile(llvm::Function &F);

} // namespace flowkeep

#endif
