// The stack unwinds from every instruction of a probe.
// REQUIRES: x86-64
// RUN: flowkeep cc --trace=machine -O2 %s -o %t.exe
// RUN: env FLOWKEEP_TRACE=/dev/null %t.exe
// RUN: flowkeep cc --trace=machine -O2 -fno-omit-frame-pointer %s -o %t.exe
// RUN: env FLOWKEEP_TRACE=/dev/null %t.exe

#include <execinfo.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

static volatile uint64_t Cells[16];
static void *volatile Caller;
static volatile int Steps, Failures;

__attribute__((no_profile_instrument_function)) static void onStep(int Signal) {
  (void)Signal;
  void *Frames[16];
  int Found = !Caller;
  // NOLINTNEXTLINE(bugprone-signal-handler)
  for (int Depth = backtrace(Frames, 16); Depth--;)
    Found |= Frames[Depth] == Caller;
  ++Steps;
  Failures += !Found;
}

// No register is free, so the probes push some.
__attribute__((noinline)) static uint64_t crowded(void) {
  uint64_t V[16];
  unsigned long long Carry = 0;
  for (int I = 0; I != 16; ++I)
    V[I] = Cells[I];
  for (int I = 0; I != 16; ++I)
    Cells[I] = __builtin_addcll(V[I], Cells[V[15 - I] % 16], Carry, &Carry);
  return Carry;
}

// The trap flag raises a signal after each instruction.
__attribute__((noinline, no_profile_instrument_function)) static void
step(void) {
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | 0x100);
  Caller = __builtin_return_address(0);
  crowded();
  Caller = NULL;
  __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~0x100ULL);
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_handler = onStep}, NULL);
  (void)raise(SIGTRAP);
  crowded();
  step();
  printf("%d steps, %d failures\n", Steps, Failures);
  return Steps < 200 || Failures;
}
