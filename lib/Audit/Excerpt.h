/// \file
/// The part of a CFG that is worth drawing, as JSON. docs/audit.md has the
/// keys.

#ifndef FLOWKEEP_LIB_AUDIT_EXCERPT_H
#define FLOWKEEP_LIB_AUDIT_EXCERPT_H

#include "Audit/State.h"
#include "llvm/Support/JSON.h"

namespace flowkeep {

/// At most \p MaxBlocks blocks around \p Focus, or else around the hottest.
llvm::json::Value excerpt(const FunctionState &State,
                          std::optional<unsigned> Focus, unsigned MaxBlocks);

} // namespace flowkeep

#endif
