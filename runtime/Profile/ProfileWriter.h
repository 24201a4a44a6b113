/* Replaces a .fkprof file with a larger sum. Other processes may do so at the
   same time, and a failure leaves the file as it was. One thread does this at a
   time. Each call that has a result returns 0 or an errno value. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_PROFILEWRITER_H
#define FLOWKEEP_RUNTIME_PROFILE_PROFILEWRITER_H

#include "Common/Shelter.h"
#include "Format/Image.h"
#include <sys/stat.h>

struct FlowKeepWriter {
  const struct FlowKeepShelter *Shelter;
  const char *Path;
  int Descriptor;
  struct stat Status;
  /* The file system has no locks. */
  int HasNoLock;
  /* The file that is to become the profile, or -1 if the profile must be
     overwritten. */
  int Unfinished;
  uint64_t UnfinishedId;
  struct FlowKeepSum Sum;
};

/* Makes an empty profile at Path unless one is there, and resolves a link. Side
   files count only while it exists, so deleting it starts again. */
int __flowkeep_prepare_profile(char *Path, size_t Room);

/* Opens and locks the profile. Without Wait it does not wait. It returns:
   - EBUSY if Wait ran out while another process held the lock;
   - EINTR to be called again, once a signal handler has had its turn.
   Unless it fails, the profile must be closed. */
int __flowkeep_open_profile(struct FlowKeepWriter *Writer,
                            const struct FlowKeepShelter *Shelter,
                            struct FlowKeepWait *Wait, const char *Path);
void __flowkeep_close_profile(struct FlowKeepWriter *Writer);

/* Adds the profile to the sum. Returns EILSEQ if it is not a sound one. */
int __flowkeep_read_profile(struct FlowKeepWriter *Writer);

int __flowkeep_create_unfinished(struct FlowKeepWriter *Writer);
/* Makes the sum the profile. The unfinished file is gone just if this works. */
int __flowkeep_write_profile(struct FlowKeepWriter *Writer);

#endif
