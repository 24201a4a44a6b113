/// \file
/// The answers of `flowkeep prove`, as text or JSON.

#ifndef FLOWKEEP_LIB_REPORT_PROOFSUMMARY_H
#define FLOWKEEP_LIB_REPORT_PROOFSUMMARY_H

#include "Prove/Prove.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

struct ProofSummary {
  /// What the pass has left alone is only counted, unless \p All is set.
  void print(llvm::raw_ostream &OS, bool All) const;
  llvm::json::Object toJSON() const;
  /// The answer and its grounds, in lines that start with \p Margin.
  void print(llvm::raw_ostream &OS, const Answer &A,
             llvm::StringRef Margin) const;

  llvm::ArrayRef<Answer> Answers;
  double Tolerance;
};

} // namespace flowkeep

#endif
