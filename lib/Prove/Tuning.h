/// \file
/// The prover's limits. One that is reached leaves branches not decided, and
/// never changes an answer.

#ifndef FLOWKEEP_LIB_PROVE_TUNING_H
#define FLOWKEEP_LIB_PROVE_TUNING_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace flowkeep {

struct ProveTuning {
  /// Z3's work on one attempt at a function, in its own units.
  static constexpr uint32_t Budget = 10'000'000;
  /// A function is cut where more paths than this have gathered.
  static constexpr uint64_t PathsPerSegment = 32;
  /// Other cuts are tried this many times when the two sides fall out of step.
  static constexpr unsigned MaxAttempts = 24;
  /// A path may enter one block this often, as in a loop that was unrolled
  /// fully.
  static constexpr unsigned MaxVisits = 64;
  static constexpr size_t MaxClasses = 4000;
  /// The entries of the matrix of all classes, and of one linear program.
  static constexpr size_t MaxMatrix = 20'000'000, MaxProgram = 100'000;
  /// Values that Z3 is asked to compare with one that has no partner.
  static constexpr unsigned MaxPartners = 6;
  /// Wider values, such as large arrays, stand for an unknown of this width.
  static constexpr unsigned MaxWidth = 256;
};

struct TrialTuning {
  /// Walks from each function, and the steps of one and of all.
  static constexpr int64_t MaxWalks = 400, StepsPerWalk = 20'000,
                           MaxSteps = 200'000;
  /// The steps of all walks in a module.
  static constexpr int64_t StepsOfModule = 20'000'000;
  /// Profiles of each random kind, and the walks from one function in the
  /// first.
  static constexpr unsigned Repeats = 3, SomeWalks = 8;
  /// The sizes of large counts: their products, and at last their sums, no
  /// longer fit into a weight.
  static constexpr std::array LargeBits{17U, 24U, 32U};
};

} // namespace flowkeep

#endif
