/* Lets the runtime work and wait on one of the program's threads, without
   changing how the program ends. Every wait is a loop of short steps, between
   which signals are looked at. */

#ifndef FLOWKEEP_RUNTIME_COMMON_SHELTER_H
#define FLOWKEEP_RUNTIME_COMMON_SHELTER_H

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

/* The state of the thread when it entered the runtime. */
struct FlowKeepShelter {
  sigset_t Mask;
  sigset_t Pending;
  int CancelState;
  int Error;
};

/* Between these calls the thread runs no signal handler and is not cancelled,
   and neither a limit on file size nor a closed pipe ends it. errno is kept. */
void __flowkeep_take_shelter(struct FlowKeepShelter *Shelter);
void __flowkeep_leave_shelter(const struct FlowKeepShelter *Shelter);

/* Unblocks the signals that ask the program to end, if it has no handler for
   them. This is for running code that may take any time. */
void __flowkeep_admit_termination(const struct FlowKeepShelter *Shelter);

/* Waits one step for Mutex, in a shelter. Returns 0, ETIMEDOUT or EDEADLK.
   After ETIMEDOUT, leave the shelter before trying again, so that signals
   arrive. */
int __flowkeep_try_lock(pthread_mutex_t *Mutex);

/* A wait for another process. It starts as all zeros. */
struct FlowKeepWait {
  /* The caller may note here what the other process had done when the wait
     began, to tell whether it makes progress. */
  uint64_t Progress;
  unsigned Milliseconds;
  /* The program has been asked to end, and has a handler for that. */
  int IsUrgent;
  /* After the last step, some handler was waiting to run. */
  int HoldsUpHandler;
};

/* Waits one step, or until Descriptor can be written if it is not negative.
   Signals without a handler take effect meanwhile. Returns 0, or ETIMEDOUT if
   the wait has lasted too long. */
int __flowkeep_wait(const struct FlowKeepShelter *Shelter,
                    struct FlowKeepWait *Wait, int Descriptor);

#endif
