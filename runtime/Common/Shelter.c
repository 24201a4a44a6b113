#include "Common/Shelter.h"
#include <errno.h>
#include <poll.h>
#include <time.h>

/* In milliseconds. The patience is long enough for another process to write a
   large profile on a busy machine. */
enum { Step = 5, Patience = 10000, UrgentPatience = 1000 };

/* RealtimeSanitizer would blame the program for the runtime's system calls, and
   MemorySanitizer for their arguments, which it has not seen being written. */
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
__attribute__((weak)) void __rtsan_disable(void);
__attribute__((weak)) void __rtsan_enable(void);
__attribute__((weak)) void __msan_scoped_disable_interceptor_checks(void);
__attribute__((weak)) void __msan_scoped_enable_interceptor_checks(void);
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

static int asksToEnd(int Signal) {
  return Signal == SIGTERM || Signal == SIGINT || Signal == SIGHUP ||
         Signal == SIGQUIT;
}

static int comesFromWriting(int Signal) {
  return Signal == SIGPIPE || Signal == SIGXFSZ;
}

static int hasHandler(int Signal) {
  struct sigaction Action;
  return sigaction(Signal, NULL, &Action) ||
         (Action.sa_handler != SIG_DFL && Action.sa_handler != SIG_IGN);
}

static sigset_t only(int Signal) {
  sigset_t Set;
  sigemptyset(&Set);
  sigaddset(&Set, Signal);
  return Set;
}

void __flowkeep_take_shelter(struct FlowKeepShelter *Shelter) {
  sigset_t All;
  sigfillset(&All);
  Shelter->Error = errno;
  pthread_sigmask(SIG_BLOCK, &All, &Shelter->Mask);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Shelter->CancelState);
  sigpending(&Shelter->Pending);
  if (__rtsan_disable)
    __rtsan_disable();
  if (__msan_scoped_disable_interceptor_checks)
    __msan_scoped_disable_interceptor_checks();
}

void __flowkeep_leave_shelter(const struct FlowKeepShelter *Shelter) {
  static const struct timespec Now = {0};
  for (int Signal = 1; Signal != NSIG; ++Signal)
    if (comesFromWriting(Signal) && !sigismember(&Shelter->Pending, Signal)) {
      const sigset_t One = only(Signal);
      sigtimedwait(&One, NULL, &Now);
    }
  if (__msan_scoped_enable_interceptor_checks)
    __msan_scoped_enable_interceptor_checks();
  if (__rtsan_enable)
    __rtsan_enable();
  /* The mask comes last, since a handler may jump out of the runtime. */
  pthread_setcancelstate(Shelter->CancelState, NULL);
  pthread_sigmask(SIG_SETMASK, &Shelter->Mask, NULL);
  errno = Shelter->Error;
}

void __flowkeep_admit_termination(const struct FlowKeepShelter *Shelter) {
  sigset_t Admitted;
  sigemptyset(&Admitted);
  for (int Signal = 1; Signal != NSIG; ++Signal)
    if (asksToEnd(Signal) && !sigismember(&Shelter->Mask, Signal) &&
        !hasHandler(Signal))
      sigaddset(&Admitted, Signal);
  pthread_sigmask(SIG_UNBLOCK, &Admitted, NULL);
}

int __flowkeep_try_lock(pthread_mutex_t *Mutex) {
  enum { Million = 1000000, Billion = 1000 * Million };
  if (!pthread_mutex_trylock(Mutex))
    return 0;
  struct timespec Until;
  clock_gettime(CLOCK_REALTIME, &Until);
  Until.tv_nsec += (long)Step * Million;
  Until.tv_sec += Until.tv_nsec / Billion;
  Until.tv_nsec %= Billion;
  return pthread_mutex_timedlock(Mutex, &Until);
}

int __flowkeep_wait(const struct FlowKeepShelter *Shelter,
                    struct FlowKeepWait *Wait, int Descriptor) {
  if (Wait->Milliseconds >= (Wait->IsUrgent ? UrgentPatience : Patience))
    return ETIMEDOUT;
  Wait->Milliseconds += Step;
  poll(&(struct pollfd){Descriptor, POLLOUT, 0}, 1, Step);

  sigset_t Pending;
  sigpending(&Pending);
  Wait->HoldsUpHandler = 0;
  for (int Signal = 1; Signal != NSIG; ++Signal) {
    if (sigismember(&Pending, Signal) != 1 || comesFromWriting(Signal) ||
        sigismember(&Shelter->Mask, Signal))
      continue;
    if (hasHandler(Signal)) {
      Wait->HoldsUpHandler = 1;
      Wait->IsUrgent |= asksToEnd(Signal);
    } else {
      const sigset_t One = only(Signal);
      pthread_sigmask(SIG_UNBLOCK, &One, NULL);
      pthread_sigmask(SIG_BLOCK, &One, NULL);
    }
  }
  return 0;
}
