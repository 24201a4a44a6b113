/// \file
/// The costs and guesses of the machine passes. They were chosen on the
/// placement and back-end benchmarks of docs/benchmarks.md.

#ifndef FLOWKEEP_LIB_CODEGEN_TUNING_H
#define FLOWKEEP_LIB_CODEGEN_TUNING_H

#include <cstddef>
#include <cstdint>

namespace flowkeep {

struct PlacementTuning {
  /// Copies may add the part `Growth` to the code that ran, and each byte must
  /// save the part `GainPerByte` of all that the program does.
  static constexpr double BytesPerInstruction = 3, Growth = 0.02,
                          GainPerByte = 1e-6;
  /// Even the smallest module may add this much.
  static constexpr uint64_t LeastBytes = 16;
  /// The longest block that may be copied.
  static constexpr unsigned MaxInstructions = 24;
  /// A loop is aligned if it is jumped to this much more often than fallen
  /// into. Padding that is fallen through has to run.
  static constexpr uint64_t JumpsPerFallThrough = 4;
  /// The bytes of an instruction that cannot be encoded yet.
  static constexpr unsigned TypicalSize = 4;
};

struct SplitTuning {
  /// The cold part must have this many bytes, and for each jump to it as many
  /// more as a long jump has over a short one.
  static constexpr uint64_t LeastBytes = 16, BytesPerJump = 4;
};

struct OrderingTuning {
  /// For GNU ld, functions are in one class if their call counts agree to
  /// within this many bits.
  static constexpr int BitsPerClass = 3;
  /// The alignment of the hottest functions, and of those that are not hot.
  static constexpr uint64_t CacheLine = 64, LeastAlignment = 4;
};

struct LoweringTuning {
  /// A table leaves few values to the default, and the range check before it
  /// leaves all the others. LLVM gives each half of the default's flow.
  static constexpr double HolePlausibility = 0.125;
  /// One in so many divisions is taken to need all its bits, and one in so many
  /// variadic calls to pass a floating-point number.
  static constexpr uint32_t RareOneIn = 16;
};

} // namespace flowkeep

#endif
