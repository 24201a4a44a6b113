/// \file
/// What the branches and calls of optimised code stand for in the code that was
/// measured, as `!flowkeep.origin`. Origins are given at load time, and are
/// copied with their instructions.

#ifndef FLOWKEEP_LIB_EVIDENCE_ORIGIN_H
#define FLOWKEEP_LIB_EVIDENCE_ORIGIN_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"

namespace llvm {
class LLVMContext;
class MDNode;
class Metadata;
} // namespace llvm

namespace flowkeep {

/// One copy of a measured function: its own body, or one that was inlined by a
/// chain of calls. It can be null, and equal ones have the same node.
class InlineContext {
public:
  static constexpr unsigned UnknownCall = ~0U;

  InlineContext() = default;
  /// Null unless \p Node is well formed.
  static InlineContext of(llvm::Metadata *Node);
  static InlineContext of(const llvm::Function &F);

  explicit operator bool() const { return Node; }
  bool operator==(InlineContext Other) const { return Node == Other.Node; }
  llvm::MDNode *node() const { return Node; }

  /// Its functionId().
  uint64_t function() const;
  /// Null for a function's own body.
  InlineContext caller() const;
  /// Which of the caller's calls it was.
  unsigned call() const;
  /// The body that holds it.
  InlineContext root() const;
  /// What it becomes when its root is inlined, by \p Call of \p Into.
  InlineContext inlinedBy(InlineContext Into, unsigned Call) const;

private:
  explicit InlineContext(llvm::MDNode *Node) : Node(Node) {}
  friend void assignOrigins(const FunctionProfile &, uint64_t);

  llvm::MDNode *Node = nullptr;
};

/// A part of what ran through a measured edge or call.
struct Origin {
  static constexpr unsigned AllTrips = ~0U;

  /// It stood for \p Before runs, and is now guessed to stand for \p Now.
  void rescale(double Before, Count Now);

  /// Null if nothing is known.
  InlineContext In;
  /// Among the edges, or the calls, of the function.
  unsigned Index = 0;
  /// The trips of its loop that it stands for, counted from zero.
  unsigned FirstTrip = 0;
  unsigned EndTrip = AllTrips;
  float Share = 1;
  /// The share rests on evidence, and is no guess.
  bool IsFirm = true;
  /// It is proved to run just when the measured edge or call did.
  bool IsExact = false;
};

/// Marks the function, and those of its edges and calls that ran.
void assignOrigins(const FunctionProfile &P, uint64_t FunctionId);

unsigned originKind(llvm::LLVMContext &Ctx);

/// A branch has one for each successor, and a call just one; so has an invoke.
/// Empty if there are none.
using Origins = llvm::SmallVector<Origin, 2>;
Origins originsOf(const llvm::MDNode *Node);
Origins originsOf(const llvm::Instruction &I);
llvm::MDNode *nodeOf(llvm::LLVMContext &Ctx, llvm::ArrayRef<Origin> All);
void setOrigins(llvm::Instruction &I, llvm::ArrayRef<Origin> New);
/// Leaves no origin of \p I exact.
void demoteOrigins(llvm::Instruction &I);

/// For \p I, which has just been inlined by \p Call. It leaves what is already
/// the caller's, and returns whether there was anything else.
bool extendOrigins(llvm::Instruction &I, const Origin &Call);

} // namespace flowkeep

#endif
