// A signal may come at any instruction of a probe. The stack then unwinds, and
// neither its accesses nor the handler's are lost.
// DEFINE: %{flags} =
// DEFINE: %{run} = flowkeep cc %aarch64 --trace=machine -O2 -static %{flags} %s -o %t.exe \
// DEFINE:   && env FLOWKEEP_TRACE=%t.fktrace %qemu -singlestep %t.exe > %t.out \
// DEFINE:   && flowkeep trace --function=crowded %t.fktrace | grep -c 'W .* 1 plain' > %t.seen \
// DEFINE:   && flowkeep trace --function=onTick %t.fktrace | grep -c 'W .* 1 plain' >> %t.seen \
// DEFINE:   && cmp %t.out %t.seen
// RUN: %{run}
// REDEFINE: %{flags} = -fomit-frame-pointer -mbranch-protection=standard
// RUN: %{run}
// REDEFINE: %{flags} = -fomit-frame-pointer -march=armv8-a+sve
// RUN: %{run}

#include <execinfo.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/time.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

static volatile uint64_t Cells[32];
static volatile char Mark;
static void *volatile Caller;
static volatile int Ticks, Failures;

static void arm(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 200}}, NULL);
}

// NOLINTBEGIN(bugprone-signal-handler)
static void onTick(int Signal) {
  void *Frames[24];
  int Found = !Caller;
  for (int Depth = backtrace(Frames, 24); Depth--;)
    Found |= Frames[Depth] == Caller;
  Mark = (char)Signal;
  Failures += !Found;
  if (++Ticks < 600)
    arm();
}
// NOLINTEND(bugprone-signal-handler)

// A leaf with no free register, so the probes save some.
__attribute__((noinline)) static void crowded(void) {
  uint64_t V[32];
#ifdef __ARM_FEATURE_SVE
  volatile svuint8_t Scalable = svdup_u8(1);
#endif
#pragma clang loop unroll(full)
  for (int I = 0; I != 32; ++I)
    V[I] = Cells[I];
  Mark = 0;
#pragma clang loop unroll(full)
  for (int I = 0; I != 32; ++I)
    Cells[V[31 - I] % 32] = V[I] + 1;
}

__attribute__((noinline)) static long work(void) {
  long Calls = 0;
  Caller = __builtin_return_address(0);
  for (; Ticks < 600; ++Calls)
    crowded();
  Caller = NULL;
  return Calls;
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = onTick}, NULL);
  (void)raise(SIGALRM);
  const long Calls = work();
  printf("%ld\n%d\n", Calls, Ticks);
  return Failures != 0;
}
