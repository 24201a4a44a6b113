/// \file
/// What an IR instruction reads and writes.

#ifndef FLOWKEEP_LIB_TRACE_IR_ACCESSES_H
#define FLOWKEEP_LIB_TRACE_IR_ACCESSES_H

#include "llvm/ADT/SmallVector.h"
#include <cstdint>

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace flowkeep {

struct IRAccess {
  unsigned Kind;
  bool IsWrite = false;
  /// The address is `Base` plus `Offset`. Null if it is unrecorded.
  llvm::Value *Base = nullptr;
  int32_t Offset = 0;
  uint32_t Size = 0;
  /// In place of `Size`.
  llvm::Value *Length = nullptr;
  /// The access happens if this integer has the bit.
  llvm::Value *Condition = nullptr;
  unsigned ConditionBit = 0;
  /// What was read or written, in 64-bit words.
  llvm::SmallVector<llvm::Value *, 1> Words = {};
};

/// Whether other code may run, or none at all, before what follows \p I.
bool leavesSequence(const llvm::Instruction &I);

/// Where the accesses of \p I can first be recorded: after it, if it is sure to
/// be followed at once, and otherwise before it.
llvm::Instruction *recordingPoint(llvm::Instruction &I);

/// Inserts what it has to compute before \p Point.
llvm::SmallVector<IRAccess, 2>
accessesOf(llvm::Instruction &I, llvm::Instruction &Point, bool WithValues);

} // namespace flowkeep

#endif
