/// \file
/// How often each IR instruction of a program ran.

#ifndef FLOWKEEP_LIB_RUN_INSTRUCTIONCOUNTS_H
#define FLOWKEEP_LIB_RUN_INSTRUCTIONCOUNTS_H

#include "Run/Program.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace flowkeep {

struct InstructionCounts {
  llvm::Module &M;
  /// Functions that were not counted have no entries.
  llvm::DenseMap<const llvm::Instruction *, Count> Runs;
};

llvm::Error countByRunning(Program &Subject, InstructionCounts &Counts);
llvm::Error countFromProfile(llvm::StringRef Path, InstructionCounts &Counts);

} // namespace flowkeep

#endif
