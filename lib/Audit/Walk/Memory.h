/// \file
/// The memory of one run, byte by byte.

#ifndef FLOWKEEP_LIB_AUDIT_WALK_MEMORY_H
#define FLOWKEEP_LIB_AUDIT_WALK_MEMORY_H

#include "Audit/Walk/Inputs.h"
#include <map>

namespace flowkeep {

class Memory {
public:
  /// In a run of a \p WholeProgram, no other module touches its variables.
  Memory(const Evaluator &Machine, Inputs &Given, Chooser &Choices,
         bool WholeProgram)
      : Machine(Machine), Given(Given), Choices(Choices),
        WholeProgram(WholeProgram) {}

  /// Works out the addresses in \p C.
  llvm::Constant *valueOf(llvm::Constant &C);
  /// The global or the label at \p Pointer, if there is one.
  llvm::Constant *symbolAt(const llvm::Constant *Pointer) const {
    return Symbols.lookup(Pointer);
  }

  /// Only this run knows of the new object.
  Address allocate(uint64_t Size, bool Zeroed = false);
  /// Returns nothing if a run may not access so many bytes there.
  std::optional<Address> locate(WalkValue Pointer, uint64_t Size,
                                llvm::Align Alignment, bool ToWrite);
  bool isLocal(Address At) { return objectAt(At.Object).IsOwn; }

  WalkValue load(Address At, llvm::Type *Ty);
  void store(Address At, llvm::Type *Ty, WalkValue V);
  void copy(Address To, Address From, uint64_t Size);

  /// \name Calls to other modules
  /// Each is a new epoch, in which what it can write holds new inputs.
  /// @{
  uint64_t epoch() const { return Epoch; }
  void startEpoch(bool WritesShared);
  /// The call may write through \p Pointer, which is argument \p Index.
  void overwrite(WalkValue Pointer, unsigned Index);
  /// @}

  /// What \p Pointer points to can no longer be worked out.
  void obscure(WalkValue Pointer);

private:
  struct Object {
    /// What a byte holds that has not been stored to.
    enum : uint8_t { Input, Initial, Undefined, Zero, Obscure } Rest = Input;
    uint64_t Size = UINT64_MAX;
    llvm::GlobalVariable *Variable = nullptr;
    bool IsOwn = false;
    /// With the offset, these are the key of an input.
    uint64_t Epoch = 0, Owner = 0;
    llvm::DenseMap<uint64_t, Byte> Stored;
  };

  llvm::Constant *addressOf(llvm::Constant &Symbol, bool IsShared);
  Object &objectAt(uint64_t Number);
  Object *writableAt(WalkValue Pointer);
  const Byte *find(const Object &In, uint64_t Offset) const;
  WalkValue loadUnwritten(Object &In, uint64_t Offset, llvm::Type *Ty);
  llvm::Constant *loadBits(Address At, llvm::IntegerType *Ty);
  unsigned sizeOf(llvm::Type *Ty) const {
    return Machine.Layout.getTypeStoreSize(Ty).getKnownMinValue();
  }

  const Evaluator &Machine;
  Inputs &Given;
  Chooser &Choices;
  bool WholeProgram;
  std::map<uint64_t, Object> Objects;
  llvm::DenseMap<const llvm::Constant *, llvm::Constant *> Known, Symbols;
  uint64_t Epoch = 0, SharedEpoch = 0;
};

} // namespace flowkeep

#endif
