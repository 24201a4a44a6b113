/// \file
/// Records how the counts of one function come about along a pipeline.

#ifndef FLOWKEEP_LIB_RUN_HISTORY_H
#define FLOWKEEP_LIB_RUN_HISTORY_H

#include "ProfileUpdate/Tracker/Pipeline.h"
#include "Verify/PrintConstraints.h"
#include "flowkeep/ProfileUpdate/FunctionProfile.h"
#include "llvm/IR/ValueHandle.h"
#include <deque>

namespace flowkeep {

struct Explanation {
  struct Reason {
    std::string Kind;
    std::string Text;
    std::string Model;
    /// The class of the pass. Empty for what the input says.
    std::string Pass;
  };

  std::string Block;
  /// For an edge.
  std::optional<std::string> Successor;
  Count Value;
  Bounds Range;
  /// The last pass that changed the count, or empty.
  std::string Pass;
  std::vector<Reason> Reasons;
};

class History : public PassObserver {
public:
  explicit History(std::string Function) : Name(std::move(Function)) {}

  void beforePass(const PassRun &Run) override;
  void afterPass(const PassRun &Run, bool Changed) override;
  void beforeLoading() override { Steps.clear(); }
  void afterSolving(llvm::Function &F, llvm::StringRef Pass,
                    const FlowConstraints &S);
  /// Records \p P unless the last step has the same counts.
  void update(const FunctionProfile &P, llvm::StringRef Pass);

  /// For \p BB, and for its edges if it branches. \p P must have been recorded.
  std::vector<Explanation> explain(llvm::BasicBlock &BB,
                                   const FunctionProfile &P);

private:
  struct Step {
    /// The arc of \p BB that has the count \p Value, and is an edge if \p Index
    /// is given.
    std::optional<ArcId> find(const llvm::Value *BB,
                              std::optional<unsigned> Index, Count Value) const;

    std::string Pass;
    FlowConstraints S;
    ConstraintNames Names;
    /// By the numbers that they had then.
    std::vector<llvm::WeakVH> Blocks;
  };
  /// The first of the steps up to \p Last in which a count has been the same.
  std::pair<size_t, ArcId> firstWith(size_t Last, ArcId Arc) const;
  Explanation explain(size_t Number, ArcId Arc);

  std::string Name;
  std::deque<Step> Steps;
};

} // namespace flowkeep

#endif
