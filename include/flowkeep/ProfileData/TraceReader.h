/// \file
/// Reads a .fktrace. Its memory grows with the code that ran, and not with the
/// length of the run.

#ifndef FLOWKEEP_PROFILEDATA_TRACEREADER_H
#define FLOWKEEP_PROFILEDATA_TRACEREADER_H

#include "flowkeep/Trace.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace flowkeep {

struct TraceEnding {
  enum ReasonT : uint8_t {
    Complete,
    ReachedLimit, ///< The run went on past FLOWKEEP_TRACE_LIMIT.
    CutShort,     ///< The program was killed, or the disk was full.
    Stopped,      ///< The visitor returned false.
  };
  ReasonT Reason = Complete;
  /// Groups of accesses that the runtime knows to be missing.
  uint64_t LostGroups = 0;
};

/// Visits each access, in the order of its thread, while \p Visit returns true.
/// Threads take turns in chunks. Strings last until this returns. `-` is
/// standard input. Errors name the file; what came before one has been visited.
llvm::Expected<TraceEnding>
readTrace(llvm::StringRef Path,
          llvm::function_ref<bool(const FlowKeepAccess &)> Visit);

/// For FlowKeepAccess::Kind, such as "spill".
llvm::StringRef accessKindName(unsigned Kind);

} // namespace flowkeep

#endif
