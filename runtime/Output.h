/* Where a run's results go, and writing there without harm to the program. */

#ifndef FLOWKEEP_RUNTIME_OUTPUT_H
#define FLOWKEEP_RUNTIME_OUTPUT_H

#include <limits.h>
#include <signal.h>

struct FlowKeepOutput {
  char Pattern[PATH_MAX];
  char Folder[PATH_MAX];
};

/* Reads the environment, and the folder, which the program may change later.
   Without Variable the file is named after the program. */
void __flowkeep_choose_output(struct FlowKeepOutput *Output,
                              const char *Variable, const char *Extension);

/* Fills in %p and %h, and makes the folders. Path has room for PATH_MAX.
   Returns 0 or an errno value. */
int __flowkeep_output_path(const struct FlowKeepOutput *Output, char *Path);

/* Between these, no handler of the program runs on this thread, and neither a
   limit on file size nor a closed pipe ends it. errno is kept. */
struct FlowKeepShelter {
  sigset_t Mask;
  sigset_t Pending;
  int Error;
};
void __flowkeep_take_shelter(struct FlowKeepShelter *Shelter);
void __flowkeep_leave_shelter(const struct FlowKeepShelter *Shelter);

/* One line on standard error. */
void __flowkeep_complain(const char *Path, const char *What,
                         const char *Detail);

#endif
