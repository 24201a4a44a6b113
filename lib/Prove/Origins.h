/// \file
/// Marks that say which instruction another is a copy of. They only suggest
/// where the two versions of a function are in step; nothing is believed
/// because of them.

#ifndef FLOWKEEP_LIB_PROVE_ORIGINS_H
#define FLOWKEEP_LIB_PROVE_ORIGINS_H

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace flowkeep {

constexpr llvm::StringRef OriginKind = "flowkeep.origin";

/// The same for an instruction and its copies in the same context, or null.
inline const llvm::MDNode *originOf(const llvm::Instruction &I) {
  return I.getMetadata(OriginKind);
}

/// The function that \p Origin was in.
inline llvm::StringRef homeOf(const llvm::MDNode &Origin) {
  return llvm::cast<llvm::MDString>(Origin.getOperand(0))->getString();
}

/// Where in that function it was.
inline llvm::StringRef positionOf(const llvm::MDNode &Origin) {
  return llvm::cast<llvm::MDString>(Origin.getOperand(1))->getString();
}

inline void markOrigins(llvm::Module &M) {
  llvm::LLVMContext &Ctx = M.getContext();
  for (llvm::Function &F : M)
    for (auto [Index, I] : llvm::enumerate(llvm::instructions(F)))
      I.setMetadata(
          OriginKind,
          llvm::MDNode::get(Ctx,
                            {llvm::MDString::get(Ctx, F.getName()),
                             llvm::MDString::get(Ctx, std::to_string(Index))}));
}

} // namespace flowkeep

#endif
