/* Most counts are derived from others, on the assumption that each function
   that has not returned is in a call. That fails for one which another thread
   is running, or a signal has interrupted. This tells whether there may be
   such a function. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_THREADS_H
#define FLOWKEEP_RUNTIME_PROFILE_THREADS_H

#include <signal.h>

/* Probes read the byte that this points to. While that is not zero, nothing
   else counts at the same time, so an increment needs no lock. */
extern const char *__flowkeep_alone;

/* From now on every increment takes a lock. */
void __flowkeep_expect_company(void);

struct FlowKeepThreads {
  enum { FlowKeepNoOthers, FlowKeepOthersSleep, FlowKeepOthersRun } State;
  /* How often other threads have gone to sleep. */
  long NumSleeps;
};

/* Unless it MayOpen files, any other thread is taken to run. */
struct FlowKeepThreads __flowkeep_look_at_threads(int MayOpen);
/* Whether other threads may have run at any time since that look. */
int __flowkeep_threads_ran(struct FlowKeepThreads Before);

/* Whether a thread with this signal mask may be in a handler. Unless
   IsThorough, it goes by an earlier look at handlers that block no signal. */
int __flowkeep_is_in_handler(const sigset_t *Mask, int IsThorough);

#endif
