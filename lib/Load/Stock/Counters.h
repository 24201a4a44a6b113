/// \file
/// Finds what the counters of a .profdata counted.
///
/// The file holds only a list of numbers for each function, and a hash of its
/// CFG. LLVM put the counters on the edges outside a maximum spanning tree, so
/// the same tree of the same IR says where each one was.

#ifndef FLOWKEEP_LIB_LOAD_STOCK_COUNTERS_H
#define FLOWKEEP_LIB_LOAD_STOCK_COUNTERS_H

#include "ProfileData/IndexedProfile.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class SelectInst;
class TargetLibraryInfo;
} // namespace llvm

namespace flowkeep {

struct StockCounter {
  llvm::BasicBlock *Block;
  /// The edge that it counted. Without one, it counted the start of the block.
  std::optional<unsigned> Successor;
  uint64_t Value = 0;
};

/// The counters stay valid if LLVM's loader splits edges.
struct FunctionCounters {
  enum FitT : uint8_t {
    Fits,
    Differs,   ///< The profile has the function with another CFG.
    Absent,    ///< The profile does not name the function.
    Uncounted, ///< The profile is not expected to have counts for this body.
  };

  bool ran() const;

  llvm::Function *F;
  FitT Fit;
  std::vector<StockCounter> Counters = {};
  /// How often each select chose its first operand.
  std::vector<std::pair<llvm::SelectInst *, uint64_t>> Selects = {};
  uint64_t Hash = 0;

  enum TrustT : uint8_t {
    Measured,
    /// Some were derived from others, so one leak may falsify any of them.
    Derived,
    /// They are of another body, or of flow that is not all in the CFG.
    Approximate,
  };
  TrustT Trust = Measured;
};

/// The calls whose sizes LLVM profiles, in its order.
std::vector<llvm::Instruction *>
findSizedCalls(llvm::Function &F, const llvm::TargetLibraryInfo &TLI);

bool hasIndirectBranch(const llvm::Function &F);
/// Splits the critical edges of those, as LLVM does before the next two.
void splitAsStock(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// The hash under which LLVM files the counters of \p F.
uint64_t stockHashOf(llvm::Function &F, const llvm::TargetLibraryInfo &TLI,
                     bool IsCS);

/// In the order of the profile's numbers. LLVM leaves out a counter that it
/// has no place for. It can be told to count every entry, or every loop's.
std::vector<StockCounter> placeCounters(llvm::Function &F,
                                        llvm::FunctionAnalysisManager &FAM,
                                        bool CountsEntry, bool CountsLoops);

/// Matches each definition in \p M. Like LLVM's loader, this splits the
/// critical edges of `indirectbr`. \p IsCS asks for the counters of the second,
/// context-sensitive training run.
std::vector<FunctionCounters> matchCounters(llvm::Module &M,
                                            llvm::FunctionAnalysisManager &FAM,
                                            const IndexedProfile &Profile,
                                            bool IsCS);

} // namespace flowkeep

#endif
