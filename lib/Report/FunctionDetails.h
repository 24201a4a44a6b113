/// \file
/// What the page of a whole build shows of one function, apart from its source.

#ifndef FLOWKEEP_LIB_REPORT_FUNCTIONDETAILS_H
#define FLOWKEEP_LIB_REPORT_FUNCTIONDETAILS_H

#include "ProfileData/JoinedProfile.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

/// An exact count is a number, and an estimate is a list with that number.
llvm::json::Value packCount(Count C);

/// Has `blocks`, `edges`, `paths`, `values` and `loops`.
llvm::Expected<llvm::json::Object> detailsOf(const MeasuredFunction &F,
                                             const JoinedProfile &Profile,
                                             unsigned MaxBlocks);

} // namespace flowkeep

#endif
