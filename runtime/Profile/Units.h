/* Takes the counts out of instrumented modules. Other threads may go on
   counting meanwhile. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_UNITS_H
#define FLOWKEEP_RUNTIME_PROFILE_UNITS_H

#include "Format/Image.h"

/* Moves the counts of a list of units into Image, or drops them if it is null.
   With SkipsIdle, counters that are all zero make no record. Returns 0 or
   ENOMEM. */
int __flowkeep_drain(const struct FlowKeepUnit *Units,
                     struct FlowKeepBuffer *Image, int SkipsIdle);

/* Where Units hold the address of a function of Owners, puts its key. */
void __flowkeep_name_targets(const struct FlowKeepUnit *Units,
                             const struct FlowKeepUnit *Owners);

#endif
