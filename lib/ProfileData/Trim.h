/// \file
/// Trims a .fkprof to a size, and measures what evidence a profile has.

#ifndef FLOWKEEP_LIB_PROFILEDATA_TRIM_H
#define FLOWKEEP_LIB_PROFILEDATA_TRIM_H

#include "ProfileData/Records.h"

namespace flowkeep {

/// Returns the largest trimmed profile that is at most \p Size bytes. If there
/// is none, it returns the edge counts alone.
llvm::Expected<std::string> trimProfile(const RecordFile &File, uint64_t Size);

struct EvidenceTotals {
  struct Total {
    uint64_t Number = 0;
    /// The counts that they tell apart. A context weighs once for each call.
    double Weight = 0;
  };
  static llvm::Expected<EvidenceTotals> of(const RecordFile &File);

  /// The functions that have contexts or trip counts.
  Total Functions;
  Total Contexts, Paths, Values;
};

} // namespace flowkeep

#endif
