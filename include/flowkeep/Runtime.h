/* Calls for a program that never exits normally, or wants only a part of its
   run profiled. Without `flowkeep cc --generate` they do nothing. */

#ifndef FLOWKEEP_RUNTIME_H
#define FLOWKEEP_RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __FLOWKEEP_GENERATE__

/* Adds what the program and all its libraries have counted to the profile, and
   starts again from zero. Returns 0, or an errno value; the counts are then
   kept for the next attempt. It is not safe in a signal handler. */
int flowkeep_dump(void);

/* Forgets what has been counted and not yet written. */
void flowkeep_reset(void);

#else

static inline int flowkeep_dump(void) { return 0; }
static inline void flowkeep_reset(void) {}

#endif

#ifdef __cplusplus
}
#endif

#endif
