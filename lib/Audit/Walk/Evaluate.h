/// \file
/// Computes one instruction from known operands, as a machine would.
///
/// A pointer is held as an integer, whose upper half numbers an object and
/// whose lower half is the offset in it. Null stands for a value that cannot be
/// worked out.

#ifndef FLOWKEEP_LIB_AUDIT_WALK_EVALUATE_H
#define FLOWKEEP_LIB_AUDIT_WALK_EVALUATE_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

namespace llvm {
class TargetLibraryInfo;
} // namespace llvm

namespace flowkeep {

struct Address {
  static Address of(const llvm::APInt &Pointer);
  /// Null if \p Ty is too narrow for it.
  llvm::Constant *as(llvm::Type *Ty) const;

  /// Zero for the null pointer.
  uint64_t Object;
  uint64_t Offset;
};

inline bool isDefined(const llvm::Constant *C) {
  return C && !llvm::isa<llvm::UndefValue>(C);
}

struct Evaluator {
  /// The type in which values of \p Ty are held.
  llvm::Type *heldType(llvm::Type *Ty) const {
    return Ty->isPointerTy() ? Layout.getIntPtrType(Ty) : Ty;
  }

  /// \p Op is an instruction or constant expression without side effects. For a
  /// call, \p Operands are its arguments. Broken flags such as `nsw` give
  /// poison.
  llvm::Constant *evaluate(const llvm::User &Op,
                           llvm::ArrayRef<llvm::Constant *> Operands) const;

  const llvm::DataLayout &Layout;
  const llvm::TargetLibraryInfo &Library;
  llvm::IntegerType *ByteType;
};

} // namespace flowkeep

#endif
