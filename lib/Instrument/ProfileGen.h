/// \file
/// opt -passes=profile-gen app.bc -o counted.bc
/// clang counted.bc libflowkeep_rt.a -o app
///
/// Counts the edges outside a spanning tree of each CFG (Knuth and Stevenson,
/// 1973; Ball and Larus, 1994). A block where flow may leak has a virtual edge
/// to the outside, which is put in the tree and so gets measured too.

#ifndef FLOWKEEP_LIB_INSTRUMENT_PROFILEGEN_H
#define FLOWKEEP_LIB_INSTRUMENT_PROFILEGEN_H

#include "ProfileData/BuildRecords.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"

namespace flowkeep {

struct ProfileGenOptions {
  /// Count every edge, and assume nothing about leaks: the truth to test by.
  bool EveryEdge = false;
  /// Lock every increment, even while the process has only one thread.
  bool Atomic = false;
  /// Besides edges, which are always counted or follow from paths.
  bool Paths = false;
  bool Values = false;
  bool Contexts = false;
  bool Trips = false;
  /// The code is optimised, and only its layout will use the counts.
  bool Late = false;
  /// Run the bodies that a library lends for inlining, in place of its own.
  bool RunsOwnCopies = false;
  /// For the profile to record.
  Preparation Prepared = {};
};

/// Returns a warning for each function that cannot be instrumented.
llvm::Expected<std::vector<std::string>>
instrumentModule(llvm::Module &M, llvm::FunctionAnalysisManager &FAM,
                 ProfileGenOptions Options);

} // namespace flowkeep

#endif
