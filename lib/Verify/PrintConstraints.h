/// \file
/// Shows flow constraints in the names of a function's blocks.

#ifndef FLOWKEEP_LIB_VERIFY_PRINTCONSTRAINTS_H
#define FLOWKEEP_LIB_VERIFY_PRINTCONSTRAINTS_H

#include "flowkeep/Flow/FlowConstraints.h"
#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace flowkeep {

/// It keeps the names, so it may outlive the function.
class ConstraintNames {
public:
  explicit ConstraintNames(const llvm::Function &F);

  std::string ofArc(const FlowConstraints &S, ArcId Arc) const;
  /// `fact`, `estimate`, `target` and so on.
  static llvm::StringRef kindOf(const FlowConstraints::Statement &Claim);
  std::string describe(const FlowConstraints &S,
                       const FlowConstraints::Statement &Claim) const;
  std::string describe(const FlowConstraints &S,
                       const FlowConstraints::Prior &Own) const;

private:
  /// By block number.
  std::vector<std::string> Blocks;
};

/// Prints every statement of \p S, which was solved for \p F after \p Pass, and
/// the solution.
void printConstraints(llvm::raw_ostream &OS, const llvm::Function &F,
                      llvm::StringRef Pass, const FlowConstraints &S);

} // namespace flowkeep

#endif
