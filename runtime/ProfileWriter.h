/* Adds counts to a .fkprof file. */

#ifndef FLOWKEEP_RUNTIME_PROFILEWRITER_H
#define FLOWKEEP_RUNTIME_PROFILEWRITER_H

#include "Image.h"

/* Other processes may add to the file at the same time, and a failure leaves it
   as it was. Returns 0, an errno value, or EILSEQ if the file holds something
   other than a sound profile. */
int __flowkeep_add_to_file(const char *Path,
                           const struct FlowKeepBuffer *Counts);

#endif
