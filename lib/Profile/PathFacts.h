/// \file
/// What a path says of the values that its branches tested. Values are terms,
/// and equal computations have one term.

#ifndef FLOWKEEP_LIB_PROFILE_PATHFACTS_H
#define FLOWKEEP_LIB_PROFILE_PATHFACTS_H

#include "Profile/Decisions.h"
#include <map>

namespace flowkeep {

class PathFacts {
public:
  using TermId = unsigned;

  /// Different values of \p Identity give different terms.
  TermId leaf(uint64_t Identity, llvm::Type *Type);
  /// For a node that is neither a leaf nor a phi.
  TermId apply(const Decisions::Node &N, llvm::ArrayRef<TermId> Operands);

  /// Notes that \p B went to its target \p Index.
  void assumeTaken(const Decisions::Block &B, TermId Condition, unsigned Index);
  /// Returns the index of the target that \p B must go to, if that follows.
  std::optional<unsigned> decide(const Decisions::Block &B, TermId Condition);

private:
  struct Term {
    unsigned Opcode;
    uint64_t Detail;
    llvm::Type *Type;
    llvm::SmallVector<TermId, 3> Operands;
    llvm::ConstantInt *Value = nullptr;
    /// Values that it is known not to have.
    llvm::SmallVector<llvm::ConstantInt *, 0> Excluded = {};
  };

  TermId intern(unsigned Opcode, uint64_t Detail, llvm::Type *Type,
                llvm::ArrayRef<TermId> Operands);
  TermId constant(llvm::ConstantInt *Value);
  void assume(TermId Id, llvm::ConstantInt *Value, unsigned Depth = 0);
  /// Null if it does not follow.
  llvm::ConstantInt *valueOf(TermId Id, unsigned Depth = 0);
  llvm::ConstantInt *compareByExclusion(const Term &Compare);

  std::vector<Term> Terms;
  std::map<std::tuple<unsigned, uint64_t, llvm::Type *,
                      llvm::SmallVector<TermId, 3>>,
           TermId>
      Numbers;
};

} // namespace flowkeep

#endif
