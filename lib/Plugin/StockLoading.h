/// \file
/// Derives true counts where a compiler's own pipeline loads a .profdata.

#ifndef FLOWKEEP_LIB_PLUGIN_STOCKLOADING_H
#define FLOWKEEP_LIB_PLUGIN_STOCKLOADING_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace flowkeep {

/// Reads the counters just before LLVM's loader does, and replaces its counts
/// just after. It must be registered after the tracker.
void registerStockLoading(llvm::PassBuilder &Builder);

} // namespace flowkeep

#endif
