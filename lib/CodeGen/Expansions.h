/// \file
/// The back end expands some operations into branches, and gives those even
/// odds. No profile has counted them, so these functions give them what the IR
/// knows, or else a better guess. Each returns whether it changed anything.

#ifndef FLOWKEEP_LIB_CODEGEN_EXPANSIONS_H
#define FLOWKEEP_LIB_CODEGEN_EXPANSIONS_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace flowkeep {

/// x86 turns a select of a loaded value into a branch around the load. The load
/// tells which select it was, and which way round.
bool repairSelects(llvm::MachineFunction &MF);

/// A wide division first tests whether a narrow one will do, and mostly it
/// will.
bool repairDivisions(llvm::MachineFunction &MF);

/// On x86-64, a variadic function saves the vector registers only if its caller
/// passed something in them.
bool repairVariadicEntry(llvm::MachineFunction &MF);

} // namespace flowkeep

#endif
