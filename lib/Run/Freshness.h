/// \file
/// How much of a profile still fits the code.

#ifndef FLOWKEEP_LIB_RUN_FRESHNESS_H
#define FLOWKEEP_LIB_RUN_FRESHNESS_H

#include "ProfileData/ProfileFile.h"
#include "Run/Compile/Sources.h"

namespace flowkeep {

struct FunctionFreshness {
  /// From the worst. A function is as fresh as its best copy.
  enum StateT : uint8_t { Missing, Changed, Fits };

  FunctionName Function;
  /// How often its blocks ran, or for a .profdata the sum of its counters.
  double Weight;
  StateT State = Missing;
  /// If it has changed, the weight of the blocks that are found again.
  double Carried = 0;
};

struct Freshness {
  /// Of the functions that ran.
  std::vector<FunctionFreshness> Functions;
  /// The weight of a .fkprof's files that clang's arguments do not name.
  double Unchecked = 0;
};

llvm::Expected<Freshness> measureFreshness(const ProfileFile &File,
                                           const SourceOptions &Sources);

} // namespace flowkeep

#endif
