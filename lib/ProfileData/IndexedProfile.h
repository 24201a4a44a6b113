/// \file
/// LLVM's indexed .profdata. LLVM reads and applies it; this checks it first,
/// because LLVM's reader follows the offsets in the file on trust.

#ifndef FLOWKEEP_LIB_PROFILEDATA_INDEXEDPROFILE_H
#define FLOWKEEP_LIB_PROFILEDATA_INDEXEDPROFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace flowkeep {

/// A file that is safe to hand to `pgo-instr-use`.
struct IndexedProfile {
  static llvm::Expected<IndexedProfile> check(llvm::MemoryBufferRef File);

  std::string Path;
};

} // namespace flowkeep

#endif
