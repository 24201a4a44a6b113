/// \file
/// Finds the truth of every step of a pipeline, by running it.

#ifndef FLOWKEEP_LIB_RUN_AUDIT_MEASURE_H
#define FLOWKEEP_LIB_RUN_AUDIT_MEASURE_H

#include "Audit/PassBlame.h"
#include "Audit/Versions.h"
#include "Run/Program.h"

namespace flowkeep {

class Measurer {
public:
  explicit Measurer(Program &Subject) : Subject(Subject) {}

  /// Runs \p M twice. Fails if the runs differ by more than \p MaxNoise of all
  /// decisions, since passes would then be blamed for chance.
  llvm::Error runInput(const llvm::Module &M, double MaxNoise);

  const MeasuredProfile &inputCounts() const { return First.Counts; }
  /// The decisions by which the two runs differed.
  double noise() const { return Noise; }

  /// Runs all that \p Kept holds, and gives \p Judge the steps with their
  /// truth.
  llvm::Error runSteps(const Versions &Kept, PassBlame &Judge);

  std::vector<std::string> Warnings;

private:
  llvm::Expected<std::string> compileBase(llvm::StringRef Bitcode);
  llvm::Expected<std::string> compilePatches(const Versions &Kept,
                                             const Versions::Build &B);
  llvm::Error checkBehaviour(const llvm::Twine &When);

  Program &Subject;
  std::string InputObject;
  Program::Run First{};
  bool OutputRepeats = true;
  double Noise = 0;
};

} // namespace flowkeep

#endif
