// Counts survive each way in which a process can end. They are exact only if
// every function was in a call at the time.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate=all -O2 -pthread %s -o app
// DEFINE: %{calls} = 1000
// DEFINE: %{ends} = sh -c 'for how; do rm -f app.fkprof*; ./app $how | cat; \
// DEFINE:   flowkeep show --function=serve app.fkprof | grep " %{calls}  serve" || exit; done' -
// RUN: %{ends} return _exit quick_exit exec failed-exec daemon abort sleeper masked
// REDEFINE: %{calls} = ~1000
// RUN: %{ends} crash term kill handler reset-handler nodefer jump spinner exec-then-kill

// A killed run keeps its values and contexts, and its function is not cold.
// RUN: rm app.fkprof* && not --crash ./app kill
// RUN: flowkeep values app.fkprof | grep '1000 .* serve'
// RUN: flowkeep show --contexts app.fkprof | grep serve
// RUN: flowkeep cc --use=app.fkprof -O2 -Werror -emit-llvm -c %s -o used.bc
// RUN: flowkeep show used.bc | grep 'function main: ~1 calls'

// The next run takes it into the profile, and a merge takes it only once.
// RUN: flowkeep merge app.fkprof* -o sum.fkprof && flowkeep show sum.fkprof | grep ' ~1000  serve'
// RUN: ./app return && ls app.fkprof* | count 1
// RUN: not --crash ./app kill && flowkeep merge app.fkprof -o app.fkprof && ls app.fkprof* | count 1
// RUN: flowkeep show app.fkprof | grep ' ~3000  serve'

// Deleting the profile starts again, and destroys no side file.
// RUN: not --crash ./app kill && rm app.fkprof && ./app return
// RUN: flowkeep show app.fkprof | grep ' 1000  serve'
// RUN: flowkeep show app.fkprof.orphaned | grep ' ~1000  serve'

#define _GNU_SOURCE // NOLINT
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static volatile int Sink;
static sigjmp_buf Escape;

void serve(int N) {
  if (N % 4)
    ++Sink;
}
static void (*volatile Serve)(int) = serve;

static void quit(int Signal) {
  exit(!Signal); // NOLINT(bugprone-signal-handler)
}
static void jumpOut(int Signal) { siglongjmp(Escape, Signal); }

static void interrupt(void (*Handler)(int), int Flags) {
  sigaction(SIGALRM,
            &(struct sigaction){.sa_handler = Handler, .sa_flags = Flags},
            NULL);
  for (ualarm(1000, 0); Sink;)
    Sink = 1;
}

static void *spin(void *Sleeps) {
  while (Sink)
    if (Sleeps)
      pause();
  return NULL;
}

static void startThread(void *Sleeps) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, spin, Sleeps);
  usleep(200000);
}

int main(int Argc, char **Argv) {
#define WHEN(How) if (strcmp(Argv[Argc - 1], How) == 0)
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  WHEN("failed-exec") execl("absent", "absent", NULL);
  WHEN("exec-then-kill") execl("absent", "absent", NULL);
  for (int N = 0; N != 1000; ++N)
    Serve(N);
  WHEN("_exit") _exit(0);
  WHEN("quick_exit") quick_exit(0);
  WHEN("exec") execlp("true", "true", NULL);
  WHEN("daemon") {
    // The child keeps the pipe open, so the test can wait for it.
    return daemon(1, 1);
  }
  WHEN("abort") abort();
  WHEN("crash") * (volatile int *)(long)Argc = 0; // NOLINT
  WHEN("term") return raise(SIGTERM);
  WHEN("kill") return raise(SIGKILL);
  WHEN("exec-then-kill") return raise(SIGKILL);
  WHEN("handler") interrupt(quit, 0);
  WHEN("reset-handler") interrupt(quit, SA_RESETHAND);
  WHEN("nodefer") interrupt(quit, SA_NODEFER);
  WHEN("jump") if (!sigsetjmp(Escape, 1)) interrupt(jumpOut, 0);
  WHEN("sleeper") startThread(*Argv);
  WHEN("spinner") startThread(NULL);
  WHEN("masked") {
    sigset_t All;
    sigfillset(&All);
    sigprocmask(SIG_BLOCK, &All, NULL);
  }
}
