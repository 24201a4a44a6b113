/// \file
/// Follows one path through a segment, with symbolic values. Z3's present model
/// says which way each branch goes, and the conditions for that are collected.
///
/// Memory is a version number, of which loads are unknown functions. A load
/// looks back past the stores of its path.

#ifndef FLOWKEEP_LIB_PROVE_PATH_H
#define FLOWKEEP_LIB_PROVE_PATH_H

#include "Prove/Operations.h"
#include "Prove/Version.h"

namespace flowkeep {

/// What the two versions have in common as they run on one input.
struct Input {
  /// Returns whether \p Truth holds in the model, and notes that as a
  /// condition.
  bool decide(Bits Truth);

  struct Event {
    const llvm::Instruction *At;
    llvm::SmallVector<Symbol, 4> Operands;
  };

  Operations &Meaning;
  llvm::SmallVector<Bits, 32> Conditions = {};
  /// Those of the old version, which runs first.
  std::vector<Event> Events = {};
};

class Path {
public:
  static constexpr unsigned MemoryWidth = 32;

  /// \p Known gives values that are defined before the segment, and under the
  /// key of the function its memory. Others are unknowns of their own.
  Path(Version &Code, bool IsOld, Input &Shared,
       llvm::DenseMap<const llvm::Value *, Symbol> Known);

  Symbol valueOf(const llvm::Value &V);
  Bits memory() const {
    return Writes.empty() ? FirstMemory : Writes.back().MemoryAfter;
  }
  /// What is true whenever \p Cut has run, from the branches that lead there.
  llvm::SmallVector<Bits> factsAt(const llvm::Instruction &Cut);

  enum class End : uint8_t {
    AtCut,
    /// It returned, threw, or made a call that does not return.
    Left,
    /// No run does this, or it has undefined behaviour or never ends.
    Impossible,
    /// Next is an event that the old version has not had.
    Ahead,
    /// It went round a loop for too long.
    Endless,
  };
  /// Runs from after \p Cut, or from the entry if that is null, until an
  /// instruction that \p Stops has run.
  End run(const llvm::Instruction *Cut,
          llvm::function_ref<bool(const llvm::Instruction &)> Stops);

  /// Where it ended.
  const llvm::Instruction *Last = nullptr;
  unsigned NumEvents = 0;
  /// The columns that it passed.
  llvm::SmallVector<unsigned, 16> Passed;

private:
  struct Write {
    const llvm::Instruction *At;
    Bits MemoryAfter;
    /// Of a store.
    Bits Pointer;
    Symbol Stored;
  };

  Bits fresh(const llvm::Twine &Kind, unsigned Width);
  Symbol valueOf(const llvm::Constant &C);
  Symbol compute(const llvm::User &Op);
  llvm::SmallVector<Symbol, 4> operandsOf(const llvm::User &Op);
  Bits leadsTo(const llvm::Instruction &Terminator, unsigned Successor);
  Symbol load(const llvm::LoadInst &Load);

  /// These return false if the run is impossible.
  bool isDefined(const Symbol &S);
  bool checkOperands(const llvm::Instruction &I);
  bool passEvent(const llvm::Instruction &I);
  bool execute(const llvm::Instruction &I);
  std::optional<unsigned> choose(const llvm::Instruction &I);

  Version &Code;
  bool IsOld;
  Input &Shared;
  Operations &Meaning;
  BitVectors &Terms;
  llvm::DenseMap<const llvm::Value *, Symbol> Values;
  Bits FirstMemory;
  std::vector<Write> Writes;
  unsigned NumFresh = 0;
};

} // namespace flowkeep

#endif
