/// \file
/// One bin of a histogram of a loop's trip counts.

#ifndef FLOWKEEP_LIB_FLOW_TRIPBIN_H
#define FLOWKEEP_LIB_FLOW_TRIPBIN_H

#include <cstdint>

namespace flowkeep {

struct TripBin {
  uint64_t Trips; ///< At least one.
  double Chance;
};

} // namespace flowkeep

#endif
