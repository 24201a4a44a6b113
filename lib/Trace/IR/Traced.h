/// \file
/// What tracing in IR and in machine code share.

#ifndef FLOWKEEP_LIB_TRACE_IR_TRACED_H
#define FLOWKEEP_LIB_TRACE_IR_TRACED_H

#include "Instrument/Exclusives.h"
#include "Trace/Data/SiteTables.h"
#include "llvm/Support/GlobPattern.h"

namespace llvm {
class DILocation;
class Function;
class Triple;
} // namespace llvm

namespace flowkeep {

/// Chooses functions by their IR name, or their demangled name with or without
/// parameters.
class TraceFilter {
public:
  /// The patterns must outlive it. With none in \p Only, every function fits.
  static llvm::Expected<TraceFilter> create(llvm::ArrayRef<std::string> Only,
                                            llvm::ArrayRef<std::string> Skip);

  /// It also refuses what cannot take a probe, or already has them.
  bool accepts(const llvm::Function &F) const;

private:
  std::vector<llvm::GlobPattern> Only;
  std::vector<llvm::GlobPattern> Skip;
};

/// Returns false, with a warning, if \p F does more with exclusive accesses
/// than
/// \p Allowed.
bool canProbe(const llvm::Function &F, const ExclusiveUses &Uses,
              ExclusiveUse Allowed);

/// Fails unless the runtime works there.
llvm::Error checkTraceTarget(const llvm::Triple &Target);

/// With the file and line of \p Source, which may be null.
TraceSite siteAt(const llvm::Function &F, const llvm::DILocation *Source);

/// Marks \p F as traced, and puts its tables where the linker keeps them with
/// it. Returns the header of each group.
std::vector<uint64_t> addSiteTables(llvm::Function &F,
                                    llvm::ArrayRef<TraceGroup> Groups);

} // namespace flowkeep

#endif
