/// \file
/// The ways to print how often each instruction ran.

#ifndef FLOWKEEP_LIB_REPORT_INSTRUCTIONLISTINGS_H
#define FLOWKEEP_LIB_REPORT_INSTRUCTIONLISTINGS_H

#include "Run/InstructionCounts.h"

namespace flowkeep {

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
