/* Adds counts to a .fkprof file. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_PROFILEWRITER_H
#define FLOWKEEP_RUNTIME_PROFILE_PROFILEWRITER_H

#include "Common/Shelter.h"
#include "Format/Image.h"

/* Other processes may add to the file at the same time, and a failure leaves it
   as it was. One thread calls this at a time. Returns 0 or an errno value:
   - EILSEQ if the file holds something other than a sound profile;
   - EBUSY if Wait ran out while another process held the file's lock;
   - EINTR to be called again, once a signal handler has had its turn. */
int __flowkeep_add_to_file(const struct FlowKeepShelter *Shelter,
                           struct FlowKeepWait *Wait, const char *Path,
                           const struct FlowKeepBuffer *Counts);

#endif
