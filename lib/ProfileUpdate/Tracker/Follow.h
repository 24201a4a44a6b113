/// \file
/// Runs the models on a change, and has the solver do the rest.

#ifndef FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_FOLLOW_H
#define FLOWKEEP_LIB_PROFILEUPDATE_TRACKER_FOLLOW_H

#include "ProfileUpdate/Tracker/Change.h"
#include "ProfileUpdate/Tracker/Pipeline.h"

namespace flowkeep {

using Statements = llvm::function_ref<void(FlowConstraints &)>;

/// Brings \p P up to date. \p StateInlined adds what the callees say of their
/// copies. Returns false if facts contradicted each other and were retracted.
bool follow(const Change &C, Statements StateInlined, FunctionProfile &P,
            const TrackerOptions &Options);

/// Estimates \p P again with what \p StateNews says, which outranks its present
/// estimates. Those need not balance.
void refit(FunctionProfile &P, llvm::StringRef Pass, Statements StateNews,
           const TrackerOptions &Options);

/// The counts of a function that a pass has made. \p StateCalls says how often
/// it is called.
FunctionProfile followNewFunction(llvm::Function &F, llvm::StringRef Pass,
                                  Statements StateCalls,
                                  const TrackerOptions &Options);

} // namespace flowkeep

#endif
