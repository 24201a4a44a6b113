// A function that starts before the counting does, one that only a signal ends,
// and one that a library calls after the program's own destructors.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate -O2 -fPIC -shared %S/Inputs/farewell.c -o %t/farewell.so
// RUN: flowkeep cc --generate=paths -O2 %s %t/farewell.so -o app && ./app
// RUN: flowkeep show app.fkprof | grep ' ~1  last'
// RUN: flowkeep cc --use=app.fkprof -O2 -S -emit-llvm %s -o used.ll 2>&1 | count 0
// RUN: flowkeep show used.ll | FileCheck %s
// CHECK: function main: ~1 calls
// CHECK: : {{~?[0-9][0-9][0-9]+}}
// CHECK: function serve: ~1 calls
// CHECK: : {{~?[0-9][0-9][0-9]+}}

#include <flowkeep/Runtime.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

void remember(void (*Callback)(void));
void serve(void);

static volatile int Sink;

static void last(void) { Sink = 0; }

static void stop(int Signal) {
  exit(Signal != SIGVTALRM); // NOLINT(bugprone-signal-handler)
}

int main(void) {
  remember(last);
  flowkeep_reset();
  for (int N = 0; N < 100000 + Sink; ++N)
    Sink = N % 3;
  (void)signal(SIGVTALRM, stop);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 0}, {0, 30000}}, NULL);
  serve();
}

__attribute__((noinline)) void serve(void) {
  for (;;)
    Sink = 1;
}
