/* Where a run's results go, and writing there without harm to the program. */

#ifndef FLOWKEEP_RUNTIME_COMMON_OUTPUT_H
#define FLOWKEEP_RUNTIME_COMMON_OUTPUT_H

#include "Common/Shelter.h"
#include <limits.h>
#include <stddef.h>

struct FlowKeepOutput {
  char Pattern[PATH_MAX];
  char Folder[PATH_MAX];
  /* Of the code, for %m. */
  uint64_t Signature;
};

/* Reads the environment, and the folder, which the program may change later.
   A folder that Output already has stays, and without Variable so does its
   pattern. Failing both, the file is named after the program. */
void __flowkeep_choose_output(struct FlowKeepOutput *Output,
                              const char *Variable, const char *Extension);

/* Fills in the pattern, and makes the folders. Path has room for PATH_MAX.
   Returns 0 or an errno value. */
int __flowkeep_output_path(const struct FlowKeepOutput *Output, char *Path);

/* Makes the folders on the way to Path, which it leaves as it was. */
void __flowkeep_make_folders(char *Path);

/* Gives the owner of what was just made the Rights that a umask took away. */
void __flowkeep_grant_owner(const char *Path, unsigned Rights);

/* Writes to a descriptor that has O_NONBLOCK, and waits for a slow reader.
   Returns 0 or an errno value. */
int __flowkeep_write(const struct FlowKeepShelter *Shelter, int Descriptor,
                     const char *Bytes, size_t Size);

/* Returns the text for an errno value, without taking a lock. */
const char *__flowkeep_describe(int Error);

/* Prints one line on standard error, unless nobody is reading that. */
void __flowkeep_complain(const char *Path, const char *What,
                         const char *Detail);

#endif
