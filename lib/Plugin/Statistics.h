/// \file
/// Prints the plugin's statistics for `-stats`.

#ifndef FLOWKEEP_LIB_PLUGIN_STATISTICS_H
#define FLOWKEEP_LIB_PLUGIN_STATISTICS_H

namespace llvm {
class PassInstrumentationCallbacks;
} // namespace llvm

namespace flowkeep {

/// An LLVM without assertions collects a plugin's statistics, but does not
/// print them. This does, when \p Callbacks is destroyed.
void printStatisticsAtEnd(llvm::PassInstrumentationCallbacks &Callbacks);

} // namespace flowkeep

#endif
