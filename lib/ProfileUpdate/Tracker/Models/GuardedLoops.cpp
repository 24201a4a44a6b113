#include "ProfileUpdate/Tracker/Models/GuardedLoops.h"
#include "ProfileUpdate/Tracker/Tuning.h"

using namespace llvm;

namespace flowkeep {

/// One entry of the old loop, on its way through the new ones.
struct GuardedLoops::Entry {
  BlockId At;
  double Chance;
  uint64_t Left;
  unsigned NumSteps = 0;
  /// How many old trips one trip of the main loop makes.
  uint64_t Chunk = 0;
  bool KeepsOne = false;
  /// The next loop makes the trips that do not fill a chunk.
  bool RemainderIsNext = false;
};

unsigned GuardedLoops::decide(const LoopPart &Guard, Entry &Trips) const {
  bool Holds = Trips.Left == 0;
  if (Guard.Kind == LoopPart::Enough) {
    Trips.Chunk = Guard.Size;
    Trips.KeepsOne = Guard.KeepsOne;
    Holds = Trips.Left >= Guard.Size + Guard.KeepsOne;
  } else if (Guard.Kind == LoopPart::Remainder) {
    Trips.Chunk = Guard.Size;
    Holds = Trips.Left % Guard.Size == 0;
    Trips.RemainderIsNext = !Holds;
  }
  return Holds ? Guard.Taken : 1 - Guard.Taken;
}

/// Makes as many trips as \p Loop will, and returns that.
uint64_t GuardedLoops::consume(const LoopPart &Loop, Entry &Trips) const {
  uint64_t Step = 1, Available = Trips.Left - Trips.KeepsOne;
  bool MakesChunks = IsUnrolled && Trips.Left >= Trips.Chunk;
  if (std::exchange(Trips.RemainderIsNext, false))
    Available = Trips.Left % Trips.Chunk;
  else if (!MakesChunks && Loop.IsOld)
    Available = Trips.Left;
  else
    Step = std::max<uint64_t>(
        MakesChunks || !Loop.Size ? Trips.Chunk : Loop.Size, 1);
  uint64_t Made = std::max<uint64_t>(Available / Step, 1);
  Trips.Left -= std::min(Trips.Left, Made * Step);
  return Made;
}

void GuardedLoops::advance(Entry Trips, PartFn PartAt) {
  while (Trips.NumSteps++ < SearchLimits::BlocksOfLoops) {
    LoopPart Part = PartAt(Trips.At);
    bool StartsLoop =
        Part.Kind == LoopPart::Enough || Part.Kind == LoopPart::Remainder;
    // With no trips left, an old block starts the next loop of the source.
    if (Part.Kind == LoopPart::End ||
        (!Trips.Left &&
         (Part.Kind == LoopPart::Loop ||
          (StartsLoop && Part.IsOld && !hasVisited(Part.Block)))))
      return;
    unsigned Taken = Part.Taken;
    if (Part.Kind == LoopPart::Loop) {
      Tallies[Part.Block][Taken] +=
          Trips.Chance * double(consume(Part, Trips) - 1);
      Taken = 1 - Taken;
      Tallies[Part.Block][Taken] += Trips.Chance;
    } else if (Part.Kind == LoopPart::Check && Part.FailChance > 0) {
      Entry Failed = Trips;
      Failed.At = Part.Next[1 - Taken];
      Tallies[Part.Block][1 - Taken] += Failed.Chance *= Part.FailChance;
      Tallies[Part.Block][Taken] += Trips.Chance *= 1 - Part.FailChance;
      advance(Failed, PartAt);
    } else if ((Part.Kind == LoopPart::NoneLeft && !Trips.Chunk) ||
               (Part.ComparesAddresses && Trips.Chunk)) {
      // These are run-time checks too, and nearly always pass.
      Taken = 1;
    } else if (Part.Kind != LoopPart::Jump && Part.Kind != LoopPart::Check) {
      Taken = decide(Part, Trips);
      Tallies[Part.Block][Taken] += Trips.Chance;
    }
    Trips.At = Part.Next[Taken];
  }
}

void GuardedLoops::send(ArrayRef<TripBin> Bins, BlockId Guard, PartFn PartAt) {
  for (auto [Trips, Chance] : Bins)
    advance({Guard, Chance, Trips}, PartAt);
}

} // namespace flowkeep
