/// \file
/// What a profile knows a module, a function and its blocks by.

#ifndef FLOWKEEP_LIB_PROFILE_SIGNATURES_H
#define FLOWKEEP_LIB_PROFILE_SIGNATURES_H

#include "ProfileData/ValueRecords.h"

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace flowkeep {

/// Whether another module's function of the same name may be a different one.
bool belongsToUnit(const llvm::Function &F);
UnitName unitNameOf(const llvm::Module &M);

/// Without signatures.
Shape shapeOf(llvm::Function &F);
/// The shape of \p F, with signatures.
Shape shapeWithSignatures(llvm::Function &F);

FunctionName functionNameOf(const llvm::Function &F, const UnitName &Unit);

/// The line of \p I in its own function, through any inlining; or zero.
unsigned lineOf(const llvm::Instruction &I);

struct ProfiledValue {
  llvm::Instruction *User;
  llvm::Value *Operand;
  ValueKind Kind;
  /// Among those of its kind in the block.
  unsigned Ordinal;
};
llvm::SmallVector<ProfiledValue, 1> profiledValues(llvm::BasicBlock &BB);

} // namespace flowkeep

#endif
