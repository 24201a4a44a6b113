/// \file
/// The ways to print how often each instruction ran.

#ifndef FLOWKEEP_TOOLS_FLOWKEEP_ICOUNT_LISTINGS_H
#define FLOWKEEP_TOOLS_FLOWKEEP_ICOUNT_LISTINGS_H

#include "flowkeep/Flow/Count.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace flowkeep {

struct InstructionCounts {
  llvm::Module &M;
  /// Functions that were not counted have no entries.
  llvm::DenseMap<const llvm::Instruction *, Count> Runs;
};

/// Totals by opcode, function and source line: the \p Top largest of each.
void printTotals(llvm::raw_ostream &OS, const InstructionCounts &Counts,
                 unsigned Top);
/// All totals, and every instruction.
void printJSON(llvm::raw_ostream &OS, const InstructionCounts &Counts);
/// The IR, with counts as comments.
void printAnnotated(llvm::raw_ostream &OS, const InstructionCounts &Counts);
void printCallgrind(llvm::raw_ostream &OS, const InstructionCounts &Counts);

} // namespace flowkeep

#endif
