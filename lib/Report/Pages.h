/// \file
/// The kinds of report.

#ifndef FLOWKEEP_LIB_REPORT_PAGES_H
#define FLOWKEEP_LIB_REPORT_PAGES_H

#include "Audit/State.h"
#include "ProfileData/IndexedProfile.h"
#include "Report/Dot.h"

namespace llvm {
class Module;
} // namespace llvm

namespace flowkeep {

/// Says how to read a drawing.
constexpr llvm::StringRef Legend =
    "Hotter blocks are darker. Dashes and ~ mark estimates. An edge shows its "
    "count and the probability that its weights claim, in red if they are "
    "wrong.";

/// A finding's function before and after its pass.
std::string drawFinding(Fields Finding);
llvm::Expected<std::string> writeAuditPage(Fields Audit, Scratch &Files);

struct ProfiledModule {
  llvm::Module &M;
  /// Of the functions that have counts, hottest first.
  std::vector<FunctionState> Functions;
  unsigned MaxBlocks;
  unsigned MaxDrawn;
  /// The profile, if it is a .fkprof.
  std::optional<RecordFile> Records = std::nullopt;
};

std::string drawFunction(const FunctionState &State, unsigned MaxBlocks);
llvm::Expected<std::string> writeProfilePage(const ProfiledModule &Profiled,
                                             Scratch &Files);
std::string writeIndexedPage(llvm::StringRef Path,
                             llvm::ArrayRef<IndexedFunction> Functions);
llvm::Expected<std::string> writeTracePage(llvm::StringRef Path);

/// How often all its blocks ran.
double heatOf(const FunctionState &State);

} // namespace flowkeep

#endif
