/// \file
/// States a function's counts as a flow problem, and takes the answer back.
///
/// A block becomes two nodes with an arc between them, so its count can be
/// exact while the edges around it are not.

#ifndef FLOWKEEP_LIB_PROFILE_NETWORK_H
#define FLOWKEEP_LIB_PROFILE_NETWORK_H

#include "Flow/Solver.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include <string>

namespace flowkeep {

enum class MissingWeights : uint8_t {
  SayNothing,
  /// A stock profile leaves weights off the branches that never ran, so flow
  /// is kept away from such branches where the facts allow.
  SuggestCold,
};

class ProfileNetwork {
public:
  /// Exact counts are facts. The prior probabilities of a branch come from its
  /// other counts, or else from its weights, or else from LLVM's static guess.
  explicit ProfileNetwork(FunctionProfile &P,
                          MissingWeights Missing = MissingWeights::SayNothing);

  /// Adds a fact about several arcs.
  void require(Equation Fact) { G.Equations.push_back(std::move(Fact)); }

  /// Makes exact the counts that propagation decides, and leaves the others.
  /// On a contradiction it returns false and changes nothing.
  bool propagate();

  /// Estimates each count that is the only unknown one at a block. The known
  /// ones need not balance.
  void spread();

  /// Completes the profile, selects included. On a contradiction it returns
  /// false and changes nothing.
  bool solve(const SolverOptions &Options);

  /// Turns facts that nearly balance into estimates that do. If they are far
  /// from balancing, it returns false and changes nothing.
  bool approximate();

  /// Completes the profile whatever it takes, and describes each conflict.
  std::vector<std::string> solveOrRepair(const SolverOptions &Options);

  ArcId arcOf(const llvm::BasicBlock &BB) const;
  ArcId arcOf(Edge E) const { return arcOf(*E.From) + 1 + E.Index; }

  /// By arc.
  std::vector<Bounds> bounds(const SolverOptions &Options) const;

private:
  /// What an arc stands for.
  struct Meaning {
    llvm::BasicBlock *Block;
    Count *Slot;
    /// The arc holds the floor of an estimate, beside one that holds the rest.
    bool IsFloor;
  };

  void addBlock(llvm::BasicBlock &BB, llvm::ArrayRef<NodeId> Heads);
  void addProbabilities();
  void takeAnswer();
  std::string describe(const Conflict &C, llvm::ArrayRef<Arc> Given) const;

  FunctionProfile &P;
  MissingWeights Missing;
  FlowGraph G;
  std::vector<Meaning> Meanings;
  std::vector<ArcId> BlockArcs; ///< By block number.
};

/// For measured counts, which need not balance if threads raced on them.
/// Describes each conflict.
std::vector<std::string> balanceMeasured(FunctionProfile &P,
                                         const SolverOptions &Options);

/// Whether \p P has counts, and those of all blocks and edges are exact.
bool isAllExact(FunctionProfile &P);

/// Without the selects.
FunctionProfile copyOf(const FunctionProfile &P);
/// Gives the counts of \p Proved that are not exact the values of \p Values.
void takeValues(FunctionProfile &Proved, FunctionProfile &Values);

/// Estimates the selects that do not balance, from the probabilities that they
/// have.
void balanceSelects(FunctionProfile &P);
void balanceSelect(FunctionProfile &P, llvm::SelectInst &Select);

} // namespace flowkeep

#endif
