/// \file
/// Finds the blocks of a function again after its source has been edited.
///
/// Blocks whose contents are the same and unique in both forms are paired
/// first. Pairs then spread along edges, to neighbours that are ever less
/// alike.

#ifndef FLOWKEEP_LIB_PROFILEDATA_MATCHING_H
#define FLOWKEEP_LIB_PROFILEDATA_MATCHING_H

#include "ProfileData/Shape.h"

namespace flowkeep {

/// For each new block, the old one that it was, if there is one.
using BlockMatch = std::vector<std::optional<unsigned>>;

/// Both shapes must have signatures.
BlockMatch matchBlocks(const Shape &Old, const Shape &New);

} // namespace flowkeep

#endif
