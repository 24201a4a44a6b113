/* Calls for a program that wants its profile complete while it runs, or wants
   only a part of its run profiled. Without `flowkeep cc --generate` they do
   nothing. Their code is the same in every build, so that the profile fits. */

#ifndef FLOWKEEP_RUNTIME_H
#define FLOWKEEP_RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak, visibility("hidden"))) int __flowkeep_dump(void);
__attribute__((weak, visibility("hidden"))) void __flowkeep_reset(void);

/* Adds what the program and all its libraries have counted to the profile, and
   starts again from zero. Returns 0, or an errno value; the counts are then
   kept for the next attempt. It is not a cancellation point. In a signal
   handler it makes the counts estimates. */
static inline int flowkeep_dump(void) {
  return __flowkeep_dump ? __flowkeep_dump() : 0;
}

/* Forgets what has been counted and not yet written. */
static inline void flowkeep_reset(void) {
  if (__flowkeep_reset)
    __flowkeep_reset();
}

#ifdef __cplusplus
}
#endif

#endif
