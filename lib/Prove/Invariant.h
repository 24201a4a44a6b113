/// \file
/// Which values of the two versions are equal whenever both stand at a pair of
/// cuts. It starts as all that holds on the first arrival, and each later
/// arrival takes away what does not hold then. What is left is inductive.

#ifndef FLOWKEEP_LIB_PROVE_INVARIANT_H
#define FLOWKEEP_LIB_PROVE_INVARIANT_H

#include "Prove/Path.h"

namespace flowkeep {

/// The old one, and then the new.
template <typename T> using Both = std::array<T, 2>;

class Invariant {
public:
  /// About all that is defined at these cuts.
  Invariant(Both<const Version *> Code, Both<const llvm::Instruction *> Cuts);
  /// About nothing, for the entry.
  explicit Invariant(Both<const Version *> Code);

  /// \p Paths have arrived under the conditions of \p Shared. Returns whether
  /// that has weakened the invariant.
  bool meet(Both<Path *> Paths, Input &Shared);

  /// What a path of that side knows at its start.
  llvm::DenseMap<const llvm::Value *, Symbol> known(bool IsOld,
                                                    Operations &Meaning) const;
  /// Requires the rest, of paths that have not run yet.
  void require(Both<Path *> Paths, Operations &Meaning) const;

private:
  /// A function stands for its memory.
  struct Member {
    bool operator==(const Member &Other) const { return V == Other.V; }
    const llvm::Value *V;
    bool IsOld;
  };
  struct Group {
    bool operator==(const Group &Other) const {
      return Members == Other.Members && Number == Other.Number;
    }
    llvm::SmallVector<Member, 2> Members;
    /// The value that they all have, if it is always the same number.
    Bits Number;
    /// Their value on the present arrival.
    Bits Term;
  };

  static Symbol valueOf(Member M, Both<Path *> Paths, Operations &Meaning);
  static void mergeEqual(std::vector<Group> &Parts, BitVectors &Terms);
  Bits termOf(size_t Index, Operations &Meaning) const;

  std::vector<Group> Groups;
  /// Those that were undefined on every arrival, and so may be anything.
  std::vector<Member> Undefined;
};

} // namespace flowkeep

#endif
