/// \file
/// opt -passes='profile-load,block-placement' -pass-remarks=block-placement
///
/// Orders the blocks of each function from its counts, or else from the
/// probabilities of its weights, cold ones last.

#ifndef FLOWKEEP_LIB_TRANSFORMS_BLOCKPLACEMENT_H
#define FLOWKEEP_LIB_TRANSFORMS_BLOCKPLACEMENT_H

#include "flowkeep/Layout/Layout.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/IR/PassManager.h"

namespace flowkeep {

/// Marks a function for the machine pass.
constexpr llvm::StringRef PlacementAttribute = "flowkeep-placement";

/// The calls that are assumed for a function with weights but no entry count.
constexpr uint64_t NominalCalls = uint64_t(1) << 20;

/// Blocks are numbered in IR order, at four bytes an instruction.
LayoutGraph layoutGraphOf(const FunctionProfile &P);

class BlockPlacementPass : public llvm::PassInfoMixin<BlockPlacementPass> {
public:
  explicit BlockPlacementPass(LayoutAlgorithm Algorithm)
      : Algorithm(Algorithm) {}
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM) const;

private:
  LayoutAlgorithm Algorithm;
};

} // namespace flowkeep

#endif
