/// \file
/// Warns where FlowKeep has been asked for something and will do nothing.

#ifndef FLOWKEEP_LIB_PLUGIN_IDLE_H
#define FLOWKEEP_LIB_PLUGIN_IDLE_H

#include <memory>
#include <optional>
#include <string>

namespace llvm {
class Module;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace flowkeep {

/// Says which functions of \p M no pass will touch, if there are any.
std::optional<std::string> describeOptNone(const llvm::Module &M);

/// Warns once if one of FlowKeep's passes skips an `optnone` function. If
/// \p OfAnyPass, that goes for all passes.
void warnOfOptNone(llvm::PassInstrumentationCallbacks &Callbacks,
                   bool OfAnyPass);

/// Warns once if `block-placement` runs on a module without any profile data.
void warnOfPlacingBlindly(llvm::PassInstrumentationCallbacks &Callbacks);

/// Warns when the first pass starts, unless \p IsLoaded is set by then.
void warnOfUnloadedProfile(llvm::PassInstrumentationCallbacks &Callbacks,
                           std::shared_ptr<bool> IsLoaded);

} // namespace flowkeep

#endif
