/// \file
/// The editor's life: from the profile that it is given to the one it stores.

#include "Profile/Consistency.h"
#include "Profile/Import.h"
#include "Profile/Metadata.h"
#include "Profile/Network.h"
#include "Profile/Weights.h"
#include "ProfileUpdate/Editor/Edit.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace flowkeep {

CFGEditor::CFGEditor(FunctionProfile &Profile, DomTreeUpdater *DTU,
                     EditorOptions Options)
    : P(Profile.hasCounts() ? Profile : Scratch.emplace(Profile.function())),
      DTU(DTU), Options(std::move(Options)) {
  // Made-up calls put the weights of different branches on one scale.
  constexpr Count MadeUpCalls = Count::estimated(1 << 24);
  Function &F = P.function();
  KeepsProbabilities = Scratch && any_of(F, [](BasicBlock &BB) {
                         return hasBranchWeightMD(*BB.getTerminator());
                       });
  if (KeepsProbabilities) {
    this->Options.Solver.Budget = 0;
    P = estimateFromWeights(F, MadeUpCalls, this->Options.Solver);
  }
}

CFGEditor::~CFGEditor() { commit(); }

CFGEditor::Edit::Edit(CFGEditor &Editor, StringRef Name)
    : Editor(Editor), Name(Name) {
  ++Editor.Depth;
}

CFGEditor::Edit::~Edit() {
  Editor.Uncommitted |= Applied;
  if (--Editor.Depth == 0 && Applied && Editor.Options.AfterEdit)
    Editor.Options.AfterEdit(Editor.P.function(), Name, Editor.commit());
}

void CFGEditor::updateWeights(Instruction &I, ArrayRef<Count> BySuccessor) {
  if (Scratch)
    refreshProbabilities(I, BySuccessor);
  else if (all_of(BySuccessor, [](Count C) { return C.isKnown(); }))
    writeWeights(I, BySuccessor);
  else
    clearCounts(I);
}

/// Zeroes what has become unreachable. Returns whether all counts are exact.
static bool settle(FunctionProfile &P) {
  BitVector Reachable = reachableBlocks(P.function());
  bool AllExact = true;
  for (BasicBlock &BB : P.function()) {
    BlockCounts &Counts = P.at(BB);
    if (Counts.Edges.size() != succ_size(&BB))
      Counts.Edges.assign(succ_size(&BB), Count::unknown());
    Counts.forEach([&](Count &C) {
      if (!Reachable[BB.getNumber()])
        C = Count::zero();
      AllExact &= C.isExact();
    });
  }
  return AllExact;
}

std::vector<std::string> CFGEditor::commit() {
  if (!std::exchange(Uncommitted, false))
    return {};
  // Blocks that wait to be deleted would otherwise be given counts.
  if (DTU)
    DTU->flush();
  if (Scratch && !KeepsProbabilities)
    return {};

  std::vector<std::string> Conflicts;
  if (settle(P) && findImbalances(P).empty())
    balanceSelects(P);
  else
    Conflicts = ProfileNetwork(P).solveOrRepair(Options.Solver);

  if (!Scratch) {
    storeProfile(P);
    return Conflicts;
  }
  for (BasicBlock &BB : P.function())
    refreshProbabilities(*BB.getTerminator(), P.at(BB).Edges);
  return {};
}

} // namespace flowkeep
