/// \file
/// The right update of one function's counts: each count after a pass as a
/// linear formula in those before it, or else the range that they leave it.

#ifndef FLOWKEEP_LIB_PROVE_UPDATE_H
#define FLOWKEEP_LIB_PROVE_UPDATE_H

#include "Flow/LinearAlgebra.h"
#include "Prove/Classes.h"
#include "Prove/Trials.h"
#include <map>

namespace flowkeep {

/// The calls of a function, and then its counts by column. Those that a profile
/// does not give exactly are absent.
using OldCounts = std::vector<std::optional<double>>;

/// Whether the two differ in nothing but names and metadata.
bool haveSameCode(const llvm::Function &A, const llvm::Function &B);

class Update {
public:
  /// \p Before is in the module that \p Runs has walked.
  Update(llvm::Function &Before, llvm::Function &After, Trials &Runs,
         llvm::FunctionAnalysisManager &FAM);

  struct Rule {
    /// By successor, over the positions in `OldCounts`. Empty if runs show that
    /// there is none.
    llvm::SmallVector<Combination, 2> Formulas;
    /// Why neither could be shown.
    std::string Problem;
    /// The first column of an old instruction that always has the same counts.
    std::optional<unsigned> Twin;
  };
  /// For the instruction whose columns start at \p First.
  const Rule &ruleAt(unsigned First) { return Rules[First]; }

  /// False if the pass has left the code as it was.
  bool hasClasses() const { return NumNodes; }
  /// The probabilities that each successor can have. Returns nothing if no run
  /// has these counts, or none that has them reaches the instruction.
  llvm::Expected<std::optional<std::vector<std::pair<double, double>>>>
  rangesAt(unsigned First, const OldCounts &Counts) const;

  const llvm::Function &After;
  const Columns Old, New;

private:
  Matrix replay(const llvm::Function &Before, Trials &Runs) const;
  void derive(const Classes &Found, const Matrix &Runs);

  /// A row for each class: what it adds to the flow at each pair of cuts, to
  /// the old counts, and to the new.
  Matrix Rows;
  /// The segment of each.
  std::vector<unsigned> Segments;
  unsigned NumNodes = 0;
  std::map<unsigned, Rule> Rules;
};

/// Returns nothing if it needs a count that is absent.
std::optional<double> evaluate(const Combination &Formula,
                               const OldCounts &Counts);

} // namespace flowkeep

#endif
