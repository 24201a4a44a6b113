/* Moves counts into the profile, or leaves them in side files. Each call is for
   all the copies of the session, unless it names one. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_SAVING_H
#define FLOWKEEP_RUNTIME_PROFILE_SAVING_H

#include "Profile/Instances.h"

enum FlowKeepSave {
  /* Adds only the side files that are out of use, and does not wait. */
  FlowKeepSweep,
  /* Adds the counts too, which start again from zero. */
  FlowKeepDump,
  /* The same, for a process that will count no more. */
  FlowKeepEnd
};

/* Returns 0, an errno value, or EINTR to be called again in a new session. It
   says so if counts are in no file afterwards. */
int __flowkeep_save(const struct FlowKeepSession *Session,
                    enum FlowKeepSave How);

/* Readies the counts of Instance for the process to end where it is, with no
   further word. Returns whether they are all in side files. */
int __flowkeep_leave_counts(const struct FlowKeepSession *Session,
                            struct FlowKeepInstance *Instance, int IsExact);
/* For when the process went on after all. */
void __flowkeep_resume_counts(struct FlowKeepInstance *Instance);

/* Sets the given parts of its counts to zero. */
void __flowkeep_drop_counts(struct FlowKeepInstance *Instance, unsigned Parts);

/* Returns the executable's copy, if its side file can take the counts of
   Instance; or null. */
const struct FlowKeepInstance *
__flowkeep_host_of(const struct FlowKeepSession *Session,
                   const struct FlowKeepInstance *Instance);
/* Whether Instance, or its host, is confined and so must open no file. */
int __flowkeep_cannot_open(const struct FlowKeepSession *Session,
                           const struct FlowKeepInstance *Instance);

/* Whether another process counts in its side file too. */
int __flowkeep_is_shared(const struct FlowKeepInstance *Instance);

/* Says that the profile cannot be written, unless that has been said. */
void __flowkeep_report(struct FlowKeepInstance *Instance, int Error);

#endif
