// No sanitizer finds fault with a probe or with the runtime.
// REQUIRES: x86-64
// UNSUPPORTED: sanitized
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{name} = thread
// DEFINE: %{cc} = flowkeep cc -O2 -fsanitize=%{name} %s -o app
// DEFINE: %{run} = %{cc} --generate=all && ./app 2>&1 | count 0 \
// DEFINE:   && %{cc} --trace=values && ./app 2>&1 | count 0
// RUN: %{run}
// RUN: flowkeep show app.fkprof | grep '[ ~]60000  mix'
// RUN: %{cc} --generate -fPIC && ./app
// RUN: %{cc} --generate=all -DRACE && not ./app 2>&1 | FileCheck %s --implicit-check-not=flowkeep_
// CHECK: data race
// CHECK: Location is global 'Shared'
// REDEFINE: %{name} = memory
// RUN: %{run}
// RUN: %{cc} --generate && env FLOWKEEP_PROFILE=/dev/full ./app 2>&1 | not grep Sanitizer
// REDEFINE: %{name} = address,undefined
// RUN: %{run}
// REDEFINE: %{name} = type
// RUN: %{run}
// REDEFINE: %{name} = realtime
// RUN: %{run}
// REDEFINE: %{name} = numerical
// RUN: %{run}
// RUN: flowkeep cc -O2 -fsanitize=dataflow --generate=all -DPLAIN %s -o app && ./app

#include <flowkeep/Runtime.h>
#include <pthread.h>

static _Thread_local volatile int Sink;
#ifdef RACE
static volatile int Shared;
#endif

static void mix(int N) {
  for (int I = 0; I != N % 5; ++I)
    Sink += I % 2 ? N : 3;
}
static void (*volatile Mix)(int) = mix;

static void render(void) __attribute__((nonblocking)) {
  for (int N = 0; N != 20000; ++N)
    Mix(N);
}

static void *work(void *Unused) {
  render();
#ifdef RACE
  ++Shared;
#elif !defined(PLAIN)
  flowkeep_dump();
#endif
  return Unused;
}

// MemorySanitizer goes on taking this part of the stack for unwritten.
__attribute__((noinline)) static void soil(void) {
  char Unwritten[1 << 15];
  __asm__ volatile("" : : "r"(Unwritten));
}

int main(void) {
  soil();
  pthread_t Threads[3];
  for (int I = 0; I != 3; ++I)
    pthread_create(&Threads[I], NULL, work, NULL);
  for (int I = 0; I != 3; ++I)
    pthread_join(Threads[I], NULL);
}
