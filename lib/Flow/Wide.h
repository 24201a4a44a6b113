/// \file
/// An integer in which sums and differences of 64-bit counts cannot overflow.

#ifndef FLOWKEEP_LIB_FLOW_WIDE_H
#define FLOWKEEP_LIB_FLOW_WIDE_H

#include <cstdint>

namespace flowkeep {

__extension__ using Wide = __int128;

constexpr Wide MaxCount = UINT64_MAX;

constexpr bool fitsCount(Wide N) { return N >= 0 && N <= MaxCount; }

} // namespace flowkeep

#endif
