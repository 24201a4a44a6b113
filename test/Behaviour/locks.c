// No lock, the runtime's or the loader's, keeps a program from ending.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate=all -O2 -pthread %s -o app
// DEFINE: %{run} = timeout -s KILL 60 ./app
// RUN: %{run} loader
// RUN: flowkeep show app.fkprof | grep '[ ~]2  mark'
// RUN: %{run} cancel
// RUN: %{run} reset
// RUN: %{run} dump
// RUN: %{run} jump
// RUN: %{run} fork
// RUN: flowkeep cc --trace=ir -O2 -pthread %s -o app
// RUN: %{run} loader && %{run} cancel && %{run} dump && %{run} jump && %{run} fork

#define _GNU_SOURCE // NOLINT
#include <flowkeep/Runtime.h>
#include <flowkeep/Trace.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t Ready;
static sigjmp_buf Escape;
static volatile int Sink;

__attribute__((noinline)) static void mark(void) { ++Sink; }

static void save(void) {
  flowkeep_dump();
  flowkeep_trace_start();
}

static void awaitChild(void) {
  int Status = 1;
  wait(&Status);
  if (Status)
    abort();
}

static int stay(struct dl_phdr_info *Object, size_t Size, void *Unused) {
  (void)Object, (void)Size, (void)Unused;
  sem_post(&Ready);
  for (;;)
    pause();
}

static void *holdLoader(void *Unused) {
  dl_iterate_phdr(stay, NULL);
  return Unused;
}

// Both the parent and the child end while the loader's lock is held.
static void loader(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, holdLoader, NULL);
  sem_wait(&Ready);
  if (fork())
    awaitChild();
  flowkeep_reset();
  mark();
  save();
}

static void *saveCancelled(void *Unused) {
  pthread_cancel(pthread_self());
  save();
  Sink = -1;
  pthread_testcancel();
  return Unused;
}

static void cancel(void) {
  pthread_t Thread;
  void *Result = NULL;
  pthread_create(&Thread, NULL, saveCancelled, NULL);
  pthread_join(Thread, &Result);
  exit(Result != PTHREAD_CANCELED || Sink != -1);
}

static void quit(int Signal) {
  exit(Signal != SIGALRM); // NOLINT(bugprone-signal-handler)
}

static void jumpOut(int Signal) { siglongjmp(Escape, Signal); }

static void interrupt(void (*Work)(void), void (*Handler)(int)) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = Handler}, NULL);
  for (ualarm(2000, 0);;)
    Work();
}

static void reset(void) { interrupt(flowkeep_reset, quit); }
static void dump(void) { interrupt(save, quit); }

static void jump(void) {
  (void)sigsetjmp(Escape, 1);
  if (++Sink != 10) {
    if (Sink % 2)
      interrupt(save, jumpOut);
    interrupt(flowkeep_reset, jumpOut);
  }
}

static void *saveForever(void *Unused) {
  for (;;)
    save();
  return Unused;
}

// _Fork() runs no handler that could free a lock.
static void forks(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, saveForever, NULL);
  for (int I = 0; I != 20; ++I) {
    if (!(I % 2 ? fork() : _Fork()))
      exit(0);
    awaitChild();
  }
}

int main(int Argc, char **Argv) {
  static const struct {
    const char *Name;
    void (*Run)(void);
  } Cases[] = {{"loader", loader}, {"cancel", cancel}, {"reset", reset},
               {"dump", dump},     {"jump", jump},     {"fork", forks}};
  sem_init(&Ready, 0, 0);
  for (size_t I = 0; I != sizeof Cases / sizeof *Cases; ++I)
    if (strcmp(Argv[Argc - 1], Cases[I].Name) == 0)
      Cases[I].Run();
}
