/* Adds counters to a .fkprof file. */

#ifndef FLOWKEEP_RUNTIME_PROFILEWRITER_H
#define FLOWKEEP_RUNTIME_PROFILEWRITER_H

#include "ProfileFormat.h"

/* Adds the list of units to what the file holds. Other processes may do the
   same at once, and a failure leaves the file as it was. Returns 0, an errno
   value, or EILSEQ if the file holds something other than a sound profile. */
int __flowkeep_add_to_file(const char *Path, const struct FlowKeepUnit *Units);

#endif
