/// \file
/// Reads the `<a;b>` after a pass's name.

#ifndef FLOWKEEP_LIB_PLUGIN_PARAMETERS_H
#define FLOWKEEP_LIB_PLUGIN_PARAMETERS_H

#include "Instrument/ProfileGen.h"
#include "Transforms/SimplifyCFG.h"
#include "flowkeep/Layout/Layout.h"

namespace flowkeep {

llvm::Expected<ProfileGenOptions> parseProfileGen(llvm::StringRef Parameters);
/// Returns whether only to warn.
llvm::Expected<bool> parseProfileVerify(llvm::StringRef Parameters);
llvm::Expected<llvm::SimplifyCFGOptions>
parseSimplifyCFG(llvm::StringRef Parameters);
/// Whether values are recorded.
llvm::Expected<bool> parseTraceGen(llvm::StringRef Parameters);
llvm::Expected<LayoutAlgorithm> parseBlockPlacement(llvm::StringRef Parameters);

} // namespace flowkeep

#endif
