/// \file
/// The calls whose effects LLVM knows, and which a run must therefore not make
/// up: intrinsics and the C library.

#ifndef FLOWKEEP_LIB_AUDIT_WALK_LIBRARY_H
#define FLOWKEEP_LIB_AUDIT_WALK_LIBRARY_H

#include "Audit/Walk/Memory.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace flowkeep {

struct KnownCall {
  /// Whether \p Call is such a call.
  static bool covers(const llvm::CallBase &Call, const Evaluator &Machine);

  /// Returns nothing if the behaviour is undefined, or cannot be worked out.
  std::optional<WalkValue> run();

  const llvm::CallBase &Call;
  llvm::ArrayRef<WalkValue> Arguments;
  const Evaluator &Machine;
  Chooser &Choices;
  Memory &Contents;
  /// Each byte that is touched costs a step.
  int64_t &StepsLeft;

private:
  std::optional<WalkValue> runIntrinsic();
  std::optional<WalkValue> runOpaque();
  std::optional<uint64_t> length(unsigned Argument);
  bool writeBlock();
  std::optional<WalkValue> scan(unsigned NumStrings, uint64_t Limit,
                                bool EndsAtZero);
};

} // namespace flowkeep

#endif
