/// \file
/// What is known and guessed about the flow through one control-flow graph.
///
/// The graph is given by numbers, and knows no IR. Models only add statements;
/// one solver turns them into counts. docs/solver.md works through an example.

#ifndef FLOWKEEP_FLOW_FLOWCONSTRAINTS_H
#define FLOWKEEP_FLOW_FLOWCONSTRAINTS_H

#include "flowkeep/Flow/Count.h"
#include <vector>

namespace flowkeep {

/// For a function, this is `llvm::BasicBlock::getNumber()`.
using BlockId = unsigned;
/// Names one count: that of a block, of an edge, or of flow into or out of the
/// function.
using ArcId = unsigned;

/// One part of a linear expression over counts.
struct Term {
  unsigned Variable;
  int64_t Factor;
};

/// Who made a statement.
struct Source {
  /// When facts contradict each other, those of the least trusted source go.
  enum TrustT : uint8_t { Assumed, Observed, Certain };

  /// The text must outlive the constraints.
  llvm::StringRef Model;
  TrustT Trust = Assumed;
};

class FlowConstraints {
public:
  /// \name The graph
  /// It must be complete before solving starts, as it is when a model is
  /// called.
  /// @{

  /// The first block is the entry. One that \p Exits returns to the caller.
  void addBlock(BlockId Block, llvm::ArrayRef<BlockId> Successors,
                bool Exits = false);

  /// How often \p Block, which must be in the graph, is entered.
  ArcId block(BlockId Block) const { return Blocks[Block].First; }
  ArcId edge(BlockId From, unsigned Successor) const {
    return block(From) + 1 + Successor;
  }
  unsigned numSuccessors(BlockId Block) const {
    return Blocks[Block].NumSuccessors;
  }
  /// Lets flow end inside \p Block, or begin there.
  ArcId allowLeak(BlockId Block);
  ArcId allowGain(BlockId Block);
  /// Whether either has been allowed.
  bool mayLeak(BlockId Block) const {
    return Blocks[Block].Leak != None || Blocks[Block].Gain != None;
  }
  /// @}

  /// \name Statements
  /// @{

  /// The statements that follow are made by \p From.
  void setSource(Source From);

  /// An exact \p Value is a fact. An estimate is kept as it is unless other
  /// counts contradict it, and is then a target of this \p Weight. An unknown
  /// value says nothing.
  void equal(llvm::ArrayRef<Term> Sum, Count Value, double Weight = Light);
  void equal(ArcId Arc, Count Value, double Weight = Light);
  /// States \p Counts for the edges that leave \p From, if it has just that
  /// many.
  void equalEdges(BlockId From, llvm::ArrayRef<Count> Counts);
  /// A fact: \p Arc has no less than \p Value.
  void atLeast(ArcId Arc, uint64_t Value);
  /// No estimate of \p Sum exceeds \p Value, if the facts allow that. A value
  /// that is itself an estimate is a heavy target once it is exceeded.
  void atMost(llvm::ArrayRef<Term> Sum, Count Value);
  /// The estimates should bring \p Sum near to \p Value.
  void target(llvm::ArrayRef<Term> Sum, double Value, double Weight);
  /// Flow leaves \p From in about these proportions, one for each successor.
  /// This replaces any earlier prior.
  void prior(BlockId From, llvm::ArrayRef<double> Shares);

  /// A target of weight `W` can shift the odds of a branch by up to `exp(W)`.
  /// A light one settles little but how often loops go round.
  static constexpr double Light = 0.1, Heavy = 100;
  /// The weight of an estimate that gives way only to facts.
  static constexpr double Fixed = 1e9;
  /// @}

  /// \name Results
  /// While models run, these hold what the earlier statements decide.
  /// @{

  Count known(ArcId Arc) const { return Known[Arc]; }
  /// How often the terminator of \p Block runs, if no flow leaks before it.
  Count decisions(BlockId Block) const;
  /// Whether some edge that leaves \p From has no count yet.
  bool isOpen(BlockId From) const;
  /// @}

  /// \name Inspection
  /// @{

  struct ArcInfo {
    enum KindT : uint8_t { Block, Edge, Exit, Leak, Gain } Kind;
    BlockId From;
    /// For an edge.
    BlockId To = 0;
  };
  struct Statement {
    enum KindT : uint8_t { Fact, Estimate, Floor, Ceiling, Target } Kind;
    unsigned SourceIndex;
    llvm::SmallVector<Term, 1> Sum;
    /// The target's value is in `Wanted` instead.
    Count Value;
    double Wanted = 0;
    double Weight = 0;
    /// It was stated as a fact, and is only an estimate now.
    bool IsRetracted = false;
  };
  struct Prior {
    unsigned SourceIndex;
    BlockId From;
    /// They add up to 1.
    llvm::SmallVector<double, 2> Probabilities;
  };

  llvm::ArrayRef<ArcInfo> arcs() const { return Arcs; }
  llvm::ArrayRef<Statement> statements() const { return Statements; }
  llvm::ArrayRef<Prior> priors() const { return Priors; }
  /// Null if \p From has none.
  const Prior *priorOf(BlockId From) const;
  const Source &source(unsigned Index) const { return Sources[Index]; }
  /// @}

private:
  friend class ConstraintSolver;
  static constexpr unsigned None = ~0U;
  struct BlockInfo {
    ArcId First = None;
    unsigned NumSuccessors = 0;
    ArcId Leak = None;
    ArcId Gain = None;
    unsigned PriorIndex = None;
  };

  ArcId addArc(ArcInfo Info);
  Statement &add(Statement::KindT Kind, llvm::ArrayRef<Term> Sum, Count Value);

  std::vector<BlockInfo> Blocks;
  std::vector<ArcInfo> Arcs;
  std::vector<Count> Known;
  std::vector<uint64_t> Floors;
  std::vector<Statement> Statements;
  std::vector<Prior> Priors;
  llvm::SmallVector<Source, 16> Sources{{"unnamed"}};
  unsigned Speaker = 0;
};

} // namespace flowkeep

#endif
