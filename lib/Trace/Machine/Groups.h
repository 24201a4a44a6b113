/// \file
/// Chooses which machine accesses share a probe, and where it goes.
///
/// A probe comes before its accesses, and reads the registers that they will
/// use. So a group runs on until one of those changes, or a call is made. Known
/// moves of the stack pointer do not end it.

#ifndef FLOWKEEP_LIB_TRACE_MACHINE_GROUPS_H
#define FLOWKEEP_LIB_TRACE_MACHINE_GROUPS_H

#include "Trace/Data/SiteTables.h"
#include "Trace/Machine/TraceTarget.h"

namespace flowkeep {

struct MachineGroups {
  /// In the order of the code, with one probe for each group.
  std::vector<TraceGroup> Groups;
  std::vector<MachineProbe> Probes;
};

MachineGroups findGroups(llvm::MachineFunction &MF, TraceTarget &Target);

} // namespace flowkeep

#endif
