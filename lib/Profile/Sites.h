/// \file
/// The places in a function that carry counts, and how messages name them.

#ifndef FLOWKEEP_LIB_PROFILE_SITES_H
#define FLOWKEEP_LIB_PROFILE_SITES_H

#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ModuleSlotTracker.h"

namespace flowkeep {

/// Whether a virtual edge leaves \p BB. Flow never passes an `unreachable`.
inline bool isExit(const llvm::BasicBlock &BB) {
  return llvm::succ_empty(&BB) &&
         !llvm::isa<llvm::UnreachableInst>(BB.getTerminator());
}

/// The inliner empties a function whose last call it has inlined.
inline bool isEmptied(const llvm::Function &F) {
  return llvm::isa<llvm::UnreachableInst>(F.front().front());
}

/// A select on a vector of conditions has no counts.
inline bool isCountedSelect(const llvm::Instruction &I) {
  return llvm::isa<llvm::SelectInst>(I) &&
         !I.getOperand(0)->getType()->isVectorTy();
}

inline auto countedSelects(llvm::BasicBlock &BB) {
  return llvm::map_range(llvm::make_filter_range(BB, isCountedSelect),
                         [](llvm::Instruction &I) -> llvm::SelectInst & {
                           return llvm::cast<llvm::SelectInst>(I);
                         });
}

/// A call that runs a function with counts of its own, if it has a profile.
bool isRealCall(const llvm::Instruction &I);

/// The successor that a branch or switch on a constant takes.
std::optional<unsigned> constantSuccessor(const llvm::Instruction &Terminator);

llvm::SmallVector<Edge, 4> edgesInto(llvm::BasicBlock &BB);

/// The blocks that the entry reaches, as bits by block number.
llvm::BitVector reachableBlocks(const llvm::Function &F);

/// Names values as text IR does, by number where they have no name.
class SiteNames {
public:
  explicit SiteNames(const llvm::Module &M)
      : Slots(&M, /*ShouldInitializeAllMetadata=*/false) {}

  /// Without the `%`.
  std::string of(const llvm::BasicBlock &BB) { return of(BB, *BB.getParent()); }
  std::string of(const llvm::Instruction &I) { return of(I, *I.getFunction()); }

  /// `file:line: function 'f', block 'b'`, with the source line if it is known.
  std::string place(const llvm::Instruction &I);

  /// The block of a terminator, or else the name of \p I with its `%`.
  std::string site(const llvm::Instruction &I) {
    return I.isTerminator() ? of(*I.getParent()) : "%" + of(I);
  }
  /// A successor of a terminator or select: `true`, `case 3` and the like.
  std::string way(const llvm::Instruction &I, unsigned Successor);
  /// As in text IR, on one line and without metadata or a switch's cases.
  std::string text(const llvm::Instruction &I);

private:
  std::string of(const llvm::Value &V, const llvm::Function &F);

  llvm::ModuleSlotTracker Slots;
};

/// The source location of \p I, or else of the nearest instruction above it.
const llvm::DILocation *sourceLocation(const llvm::Instruction &I);

} // namespace flowkeep

#endif
