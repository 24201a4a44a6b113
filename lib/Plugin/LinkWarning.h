/// \file
/// Makes an LTO link that does not load the plugin say so.
///
/// No code of FlowKeep's runs in such a link. So bitcode that leaves work for
/// the linker gets a function that nothing calls, with a `.warning` directive
/// for the assembler. The plugin removes it from any module that it is given.

#ifndef FLOWKEEP_LIB_PLUGIN_LINKWARNING_H
#define FLOWKEEP_LIB_PLUGIN_LINKWARNING_H

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace flowkeep {

/// What the plugin has been asked to do that falls to the linker under LTO.
struct LinkTimeWork {
  bool KeepsProfile;
  bool TracesIR;
  bool TracesMachineCode;
  bool CountsLate;
};

/// Call this first, so that the function is gone before others see the module.
void registerLinkWarning(llvm::PassBuilder &Builder, const LinkTimeWork &Work);

/// Removes the function. Returns true if \p M had the copy that would have
/// warned.
bool removeLinkWarning(llvm::Module &M);

} // namespace flowkeep

#endif
