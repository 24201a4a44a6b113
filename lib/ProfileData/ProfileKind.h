/// \file
/// Tells the kind of a profile from its contents.

#ifndef FLOWKEEP_LIB_PROFILEDATA_PROFILEKIND_H
#define FLOWKEEP_LIB_PROFILEDATA_PROFILEKIND_H

#include "llvm/Support/MemoryBuffer.h"

namespace flowkeep {

enum class ProfileKind : uint8_t {
  Unknown,   ///< It does not start as any profile does.
  Measured,  ///< A .fkprof.
  Text,      ///< FlowKeep's text form.
  Indexed,   ///< LLVM's .profdata, from instrumentation.
  Unindexed, ///< LLVM's .profraw or .proftext.
  Sampled,   ///< One of LLVM's sample profiles, binary or text.
};

/// Looks only at the start of \p File, so the rest may still be damaged.
ProfileKind identifyProfile(const llvm::MemoryBuffer &File);

/// A text file without its byte order mark. UTF-16 goes into \p Converted.
llvm::StringRef asUTF8(llvm::StringRef Text, std::string &Converted);

} // namespace flowkeep

#endif
