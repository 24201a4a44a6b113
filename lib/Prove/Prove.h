/// \file
/// Judges the weights that a pass leaves, by the meaning of the IR before and
/// after it. docs/prove.md explains how.

#ifndef FLOWKEEP_LIB_PROVE_PROVE_H
#define FLOWKEEP_LIB_PROVE_PROVE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// About one branch, switch or select after the pass.
struct Answer {
  /// Of the answers for several profiles, the last in this order stands.
  enum KindT : uint8_t { NotDecided, Right, NotDetermined, Wrong };

  struct Successor {
    std::string Name;
    /// Its count, in terms of the old ones. Empty if there is no such formula.
    std::string Formula;
    /// What the old counts allow in the profile that is shown.
    double Count = 0, Low = 0, High = 0;
  };

  KindT Kind = NotDecided;
  std::string Function;
  /// A block, or a select's name with its `%`.
  std::string Site;
  /// `file:line: function 'f', block 'b'`
  std::string Place;
  /// As in text IR, without metadata.
  std::string Instruction;
  /// Empty unless the weights are at fault: wrong, outside their range, or
  /// missing with no marker. It is the same for faults that look alike.
  std::string Cause;
  bool IsMarkedUnknown = false;
  /// False if its counts and its weights are those of one old instruction.
  bool IsChanged = false;
  std::vector<Successor> Successors;
  /// Why it was not decided.
  std::string Reason;
  /// The profiles in which it ran and was judged. None for a right one that can
  /// never run.
  unsigned NumProfiles = 0;

  /// \name The profile that is shown
  /// For a wrong one or a guess outside its range, it is one that shows that.
  /// @{
  std::string Profile;
  std::shared_ptr<llvm::Module> Witness;
  std::vector<std::pair<std::string, uint64_t>> OldCounts;
  /// What the pass left. Empty if it left none.
  llvm::SmallVector<uint32_t, 2> Weights;
  /// How far the weights lie from what is allowed, as a probability.
  double Distance = 0;
  /// @}
};

struct ProveOptions {
  /// Runs the pass on a module.
  llvm::function_ref<llvm::Error(llvm::Module &)> Transform;
  /// Whether the pass sees only one function at a time.
  bool IsFunctionPass;
  /// How far a probability may be off.
  double Tolerance;
  uint64_t Seed;
};

/// In the order of the module. \p M is left as it is.
llvm::Expected<std::vector<Answer>> prove(const llvm::Module &M,
                                          const ProveOptions &Options);

} // namespace flowkeep

#endif
