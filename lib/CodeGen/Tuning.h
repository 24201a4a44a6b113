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

struct LoweringTuning {
  /// A table leaves few values to the default, and the range check before it
  /// leaves all the others. LLVM gives each half of the default's flow.
  static constexpr double HolePlausibility = 0.125;
};

} // namespace flowkeep

#endif
