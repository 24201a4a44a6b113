/// \file
/// The limits and tolerances of the solver. None of them affects which counts
/// may be called exact: a limit that is reached leaves estimates.

#ifndef FLOWKEEP_LIB_FLOW_TUNING_H
#define FLOWKEEP_LIB_FLOW_TUNING_H

#include <cstddef>

namespace flowkeep {

struct ProofTuning {
  /// Rounds of the whole-graph rules of propagation, which can feed each other.
  /// The limit keeps propagation linear.
  static constexpr unsigned MaxRuleRounds = 8;
  /// Rounds in which models may build on what has been proved.
  static constexpr unsigned MaxModelRounds = 4;
  /// Propagations that may be spent on finding the facts of contradictions.
  /// After that, every fact that is not certain is retracted.
  static constexpr unsigned MaxConflictChecks = 256;
  /// Z3 does not finish larger regions within its default budget.
  static constexpr size_t MaxArcsForZ3 = 2000;
};

struct FitTuning {
  /// Even an arc that is thought dead must be able to take flow.
  static constexpr long double LeastChance = 1e-15L;
  /// The prior chance that flow leaks at a call where it may.
  static constexpr double LeakChance = 1e-3;
  /// Sinkhorn's iteration needs one or two steps unless a loop couples many
  /// counts. It then crawls, and Newton's method takes over.
  static constexpr unsigned StepsBeforeNewton = 6, MaxSinkhornSteps = 60;
  static constexpr unsigned MaxNewtonSteps = 30;
  /// The fit ends when no count would move by more than this, absolutely or as
  /// a part of itself.
  static constexpr double Slack = 0.1, RelativeSlack = 1e-5;
  /// An equation is a target of this weight. That meets it to a few parts in a
  /// million, and is solvable even if equations repeat each other.
  static constexpr double EquationWeight = 1e6;
  /// Flows stay above this, so that they have logarithms.
  static constexpr double LeastFlow = 1e-4;
  /// The factors of a Markov chain keep this many entries in a row. Dropping
  /// the rest keeps a tangled graph linear, at some cost in accuracy.
  static constexpr size_t MaxUpperEntries = 32, MaxLowerFill = 256;
  /// Newton's method is skipped if a step would take more block operations than
  /// this for each unknown. Structured code needs fewer than 10.
  static constexpr size_t MaxWorkPerUnknown = 400;
  /// Ceilings enter the fit only once they are broken, in up to so many rounds.
  static constexpr unsigned MaxCeilingRounds = 2;
  /// An exact one then outweighs all other targets, but gives way to facts.
  static constexpr double CeilingWeight = 1e4;
  /// The part by which a ceiling that is itself an estimate may be exceeded.
  static constexpr double CeilingTolerance = 0.01;
};

} // namespace flowkeep

#endif
