// A program that waits for a file's lock, a pipe or its own trace handler still
// gets its signals, and does not wait for a lock or a pipe for ever.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate -O2 %s -o counted
// RUN: flowkeep cc --trace=ir -O2 %s -o traced
// RUN: flowkeep cc --trace=ir -O2 -DHANDLER %s -o handled
// RUN: %python %S/Inputs/waits.py

#include <flowkeep/Runtime.h>
#include <flowkeep/Trace.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile int Sink;

#ifdef HANDLER
void flowkeep_trace_handler(const struct FlowKeepAccess *Access) {
  while (Access)
    pause();
}
#endif

static void quit(int Signal) {
  exit(Signal); // NOLINT(bugprone-signal-handler)
}

static void *work(void *Unused) {
  for (int I = 0; I != 1000000; ++I)
    Sink = I;
  flowkeep_dump();
  return Unused;
}

int main(int Argc, char **Argv) {
  if (strcmp(Argv[Argc - 1], "catch") == 0)
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = quit}, NULL);
  if (strcmp(Argv[Argc - 1], "thread") == 0) {
    // This one never takes a signal, and may be the one that has the lock.
    sigset_t All, Old;
    pthread_t Thread;
    sigfillset(&All);
    pthread_sigmask(SIG_BLOCK, &All, &Old);
    pthread_create(&Thread, NULL, work, NULL);
    pthread_sigmask(SIG_SETMASK, &Old, NULL);
  }
  work(NULL);
}
