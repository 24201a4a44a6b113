/// \file
/// Judges the profile in a module by a run of that very module.
/// docs/benchmarks.md defines the measures.

#ifndef FLOWKEEP_LIB_VERIFY_ACCURACY_H
#define FLOWKEEP_LIB_VERIFY_ACCURACY_H

#include "ProfileData/MeasuredProfile.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

struct Accuracy {
  /// In percent.
  double Misdirected = 0;
  double Off = 0;
  double Overlap = 100;

  /// Branches and switches that ran, and how many of them have no weights, or
  /// only exact counts.
  unsigned Branches = 0;
  unsigned WithoutWeights = 0;
  unsigned Exact = 0;

  /// The branches that add most to `Misdirected`, worst first.
  std::vector<std::string> Worst;

  /// Counts that are labelled exact and differ from the run.
  std::vector<std::string> FalseExact;
  std::vector<std::string> Warnings;
};

llvm::Expected<Accuracy> compareWithRun(llvm::Module &M,
                                        const MeasuredProfile &Run);

} // namespace flowkeep

#endif
