/// \file
/// Vectorising and unrolling divide a loop's trips among new loops, behind
/// guards that look only at the trip count. Each likely trip count is sent
/// through them, and the tallies become their priors. This knows no IR.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_GUARDEDLOOPS_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_MODELS_GUARDEDLOOPS_H

#include "ProfileUpdate/Tracker/Models/Rules.h"
#include "llvm/ADT/MapVector.h"
#include <array>

namespace flowkeep {

/// What happens to the trips that arrive at a block.
struct LoopPart {
  enum KindT : uint8_t {
    End,       ///< It has nothing to do with the loop.
    Jump,      ///< They go on to `Next[0]`.
    Enough,    ///< They take `Taken` if they fill a chunk of `Size`.
    Remainder, ///< They take `Taken` if chunks of `Size` leave none over.
    NoneLeft,  ///< They take `Taken` if all have been made.
    Check,     ///< They take `Taken`, but for `FailChance`.
    Loop,      ///< It stays by `Taken`, and makes `Size` of them at a time.
  } Kind = End;
  /// The block with the branch, which for a loop is its latch.
  BlockId Block = 0;
  std::array<BlockId, 2> Next = {};
  unsigned Taken = 0;
  /// For a loop, zero stands for a whole chunk.
  uint64_t Size = 0;
  double FailChance = 0;
  /// `Enough` also wants a trip for the scalar loop.
  bool KeepsOne = false;
  /// After another guard, this `Enough` is a check on two addresses.
  bool ComparesAddresses = false;
  /// The pass did not make this guard's block, or this loop's latch.
  bool IsOld = false;
};

class GuardedLoops {
public:
  /// In an unrolled loop the old latch ends whole chunks.
  explicit GuardedLoops(bool IsUnrolled) : IsUnrolled(IsUnrolled) {}

  using PartFn = llvm::function_ref<LoopPart(BlockId)>;
  void send(llvm::ArrayRef<TripBin> Bins, BlockId Guard, PartFn PartAt);
  bool hasVisited(BlockId Block) const { return Tallies.contains(Block); }
  /// For each branch that was visited, how often it takes each successor.
  const llvm::MapVector<BlockId, std::array<double, 2>> &tallies() const {
    return Tallies;
  }

private:
  struct Entry;
  unsigned decide(const LoopPart &Guard, Entry &Trips) const;
  uint64_t consume(const LoopPart &Loop, Entry &Trips) const;
  void advance(Entry Trips, PartFn PartAt);

  bool IsUnrolled;
  llvm::MapVector<BlockId, std::array<double, 2>> Tallies;
};

} // namespace flowkeep

#endif
