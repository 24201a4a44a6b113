/// \file
/// What the outside world gives to a run: arguments, the contents of memory and
/// the results of calls.
///
/// An input gets its value only when a branch needs it, so it can be chosen to
/// send that branch either way. It then keeps the value, and everything else is
/// computed from it. So the choices of a run never contradict each other.

#ifndef FLOWKEEP_LIB_AUDIT_WALK_INPUTS_H
#define FLOWKEEP_LIB_AUDIT_WALK_INPUTS_H

#include "Audit/Walk/Evaluate.h"
#include "llvm/ADT/PointerUnion.h"
#include "llvm/ADT/StringMap.h"
#include <deque>
#include <random>

namespace flowkeep {

struct LazyValue;
/// Null if it cannot be worked out.
using WalkValue = llvm::PointerUnion<llvm::Constant *, LazyValue *>;

/// An input, or an operation on inputs that had no values yet.
struct LazyValue {
  /// Null for an input.
  const llvm::User *Op;
  /// As in the IR.
  llvm::Type *Ty;
  llvm::SmallVector<WalkValue, 2> Operands = {};
  /// The size of the whole expression.
  unsigned Size = 1;
  bool IsSettled = false;
  llvm::Constant *Result = nullptr;
};

/// One byte of a value in memory.
struct Byte {
  WalkValue Whole;
  unsigned Index;
  unsigned Size;
};

/// A second run on the same inputs, also of a transformed module in the same
/// context, meets the same values.
class Inputs {
public:
  /// Says where an input came from, in terms that passes do not change.
  using Key = std::tuple<uint64_t, uint64_t, uint64_t>;

  LazyValue *add(LazyValue V) { return &Values.emplace_back(std::move(V)); }
  WalkValue get(Key Where, llvm::Type *Ty);

  /// Objects that another pointer from outside may also point to have odd
  /// numbers.
  uint64_t newObject(bool IsShared) { return (2 * ++NumObjects) + IsShared; }
  static bool isShared(uint64_t Object) { return Object % 2; }
  bool exists(uint64_t Object) const {
    return Object >= 2 && Object / 2 <= NumObjects;
  }
  uint64_t objectNamed(llvm::StringRef Name, bool IsShared);

  llvm::DenseMap<Key, Byte> Bytes;

private:
  std::deque<LazyValue> Values;
  llvm::DenseMap<std::pair<Key, llvm::Type *>, LazyValue *> ByKey;
  llvm::StringMap<uint64_t> Named;
  uint64_t NumObjects = 0;
};

/// Gives inputs their values.
class Chooser {
public:
  using Test = llvm::function_ref<bool(const llvm::Constant &)>;

  Chooser(const Evaluator &Machine, Inputs &Given, std::mt19937_64 &Random)
      : Machine(Machine), Given(Given), Random(Random) {}

  WalkValue apply(const llvm::User &Op, llvm::ArrayRef<WalkValue> Operands);

  /// Chooses the inputs that \p V needs, if possible so that it is defined and
  /// passes \p Wanted. \p Hints are values that are worth trying.
  llvm::Constant *settle(WalkValue V, Test Wanted = nullptr,
                         llvm::ArrayRef<llvm::Constant *> Hints = {});

  /// Numbers that the function being run compares with.
  llvm::ArrayRef<llvm::Constant *> Landmarks;

private:
  llvm::Constant *valueOf(WalkValue V) const;
  llvm::Constant *pick(llvm::Type *Ty, llvm::ArrayRef<llvm::Constant *> Near);
  llvm::APInt pickInteger(unsigned Width,
                          llvm::ArrayRef<llvm::Constant *> Near);
  llvm::Constant *pickPointer(llvm::Type *Held,
                              llvm::ArrayRef<llvm::Constant *> Near);

  const Evaluator &Machine;
  Inputs &Given;
  std::mt19937_64 &Random;
};

} // namespace flowkeep

#endif
