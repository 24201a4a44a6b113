/* Makes side files. Each gets the mode and the owner of its profile. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_SIDEWRITER_H
#define FLOWKEEP_RUNTIME_PROFILE_SIDEWRITER_H

#include "Profile/Instances.h"
#include <sys/stat.h>

/* Not zero, and unlike that of any other call on any machine. */
uint64_t __flowkeep_new_id(void);

/* Returns the path of a side file, which lasts until the next call. */
const char *__flowkeep_side_path(const char *Profile, uint64_t Id);

/* Gives a new file the mode and, if it may, the owner of another. */
void __flowkeep_copy_rights(int Descriptor, const struct stat *Model);

struct FlowKeepNewSideFile {
  int Descriptor;
  uint64_t Id;
  int HasNoLock;
};

/* Each of these returns 0 or an errno value. */

/* Makes an empty file and takes its lock. Profile must be a regular file. */
int __flowkeep_create_side_file(const char *Profile,
                                struct FlowKeepNewSideFile *File);
/* Closes the file. If there was an Error it removes it, and otherwise it lets
   readers at it. */
int __flowkeep_complete_side_file(const char *Profile,
                                  const struct FlowKeepNewSideFile *File,
                                  int Error);

/* Writes Header, with what it says of the layout filled in, and the layout of
   Units. */
int __flowkeep_write_layout(int Descriptor, struct FlowKeepSideHeader *Header,
                            const struct FlowKeepUnit *Units);

/* Makes a side file of the records in Image. */
int __flowkeep_write_side_records(const char *Profile,
                                  const struct FlowKeepBuffer *Image);

/* Puts those records into the side file that Host has mapped. */
int __flowkeep_deposit(const struct FlowKeepInstance *Host,
                       const struct FlowKeepBuffer *Image);

/* Copies the journal of Instance into its side file. */
int __flowkeep_write_journal(const struct FlowKeepInstance *Instance);

#endif
