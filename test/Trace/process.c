// Threads, signals, fork and libraries lose no access and repeat none.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{level} = ir
// DEFINE: %{cc} = flowkeep cc --trace=%{level} -O2 %s
// DEFINE: %{all} = %{cc} -DLIBRARY -shared -fPIC -o libstep.so && %{cc} -pthread -o app && %python %S/Inputs/process.py
// RUN: %{all}
// REDEFINE: %{level} = machine
// RUN: %if x86-64 %{ %{all} %}

enum { Size = 1024 };

// Each function writes its own array round and round, so a record that is lost,
// repeated or out of order shows as a wrong step.
#define WALKER(Name)                                                           \
  __attribute__((noinline)) void Name(int Steps) {                             \
    static _Alignas(Size) volatile char Cells[Size];                           \
    static _Thread_local int Next;                                             \
    const int First = Next;                                                    \
    Next += Steps;                                                             \
    for (int I = First; I != First + Steps; ++I)                               \
      Cells[I % Size] = 1;                                                     \
  }

#ifdef LIBRARY
WALKER(inLibrary)
#else
#define _GNU_SOURCE // NOLINT
#include <dlfcn.h>
#include <flowkeep/Trace.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

WALKER(inMain)
WALKER(inHandler)

static volatile sig_atomic_t Signals;
static sigjmp_buf Escape;
static pthread_barrier_t Done;

// Every other one fills the buffer under the probe that it interrupted.
static void onTimer(int Signal) {
  (void)Signal;
  if (Signals < 20)
    inHandler(Signals++ % 2 ? 20000 : 3); // NOLINT(bugprone-signal-handler)
}

static void jumpOut(int Signal) {
  (void)Signal;
  ++Signals;
  siglongjmp(Escape, 1);
}

static void startTimer(void (*Handler)(int), int Repeats) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = Handler}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, Repeats ? 300 : 0}, {0, 300}},
            NULL);
}

static void *work(void *Stays) {
  inMain(50000);
  if (Stays) {
    pthread_barrier_wait(&Done);
    pause();
  }
  return NULL;
}

static void threads(void) {
  pthread_t Threads[4];
  pthread_barrier_init(&Done, NULL, 2);
  for (int I = 0; I != 4; ++I)
    pthread_create(&Threads[I], NULL, work, I == 3 ? Threads : NULL);
  for (int I = 0; I != 3; ++I)
    pthread_join(Threads[I], NULL);
  pthread_barrier_wait(&Done);
}

static void signals(void) {
  int Rounds = 0;
  for (startTimer(onTimer, 1); Signals < 20; ++Rounds)
    inMain(Size);
  printf("%d\n", Rounds * Size);
}

static void jumps(void) {
  if (!sigsetjmp(Escape, 1) || Signals < 30)
    for (startTimer(jumpOut, 0);;)
      inMain(Size);
  inHandler(50000);
}

static void child(void) {
  inMain(Size);
  if (!fork()) {
    inMain(30000);
    _exit(0);
  }
  wait(NULL);
  inMain(5);
}

static void rawChild(void) {
  if (!_Fork()) {
    inMain(50000);
    _exit(0);
  }
  wait(NULL);
  inMain(5);
  quick_exit(0);
}

static void again(void) {
  inMain(Size);
  flowkeep_trace_stop();
  execl("./app", "./app", "once", NULL);
}

static volatile int Choice;
__attribute__((noinline)) static int choose(void) { return Choice; }
static void first(void) { inMain(7); }
__attribute__((used)) static void (*resolve(void))(void) {
  return choose() ? NULL : first;
}
static void chosen(void) __attribute__((ifunc("resolve")));
static void once(void) { chosen(); }

static void library(void) {
  for (int Round = 0; Round != 2; ++Round) {
    void *Library = dlopen("./libstep.so", RTLD_NOW);
    inMain(1);
    ((void (*)(int))dlsym(Library, "inLibrary"))(Size);
    dlclose(Library);
  }
}

int main(int Argc, char **Argv) {
  static const struct {
    const char *Name;
    void (*Run)(void);
  } Cases[] = {{"threads", threads}, {"signals", signals}, {"jumps", jumps},
               {"child", child},     {"raw", rawChild},    {"again", again},
               {"once", once},       {"library", library}};
  for (size_t I = 0; I != sizeof Cases / sizeof *Cases; ++I)
    if (strcmp(Argv[Argc - 1], Cases[I].Name) == 0)
      Cases[I].Run();
}
#endif
