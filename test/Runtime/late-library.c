// A library that is opened late counts for the profile that the run began with.
// RUN: rm -rf %t && mkdir -p %t/elsewhere && cd %t
// RUN: flowkeep cc --generate=all -O2 -DLIBRARY -fPIC -shared %s -o module.so
// RUN: flowkeep cc --generate -O2 %s -o app
// DEFINE: %{calls} = flowkeep show --function=serve app.fkprof | grep
// RUN: ./app move %t/module.so 2>&1 | count 0 && %{calls} ' 1000  serve'
// RUN: env FLOWKEEP_PROFILE=app.fkprof ./app move %t/module.so && %{calls} ' 2000  serve'
// RUN: ls elsewhere | count 0

// When it can make no file, its counts go into the executable's side file.
// RUN: ./app limit %t/module.so 2>&1 | count 0 && %{calls} ' 3000  serve'
// RUN: ./app dump %t/module.so 2>&1 | count 0 && %{calls} ' 4000  serve'
// RUN: ./app close %t/module.so 2>&1 | count 0 && %{calls} ' 5000  serve'
// RUN: ./app quick %t/module.so 2>&1 | count 0 && %{calls} ' 7000  serve'
// RUN: ./app fork %t/module.so 2>&1 | count 0 && %{calls} ' 9000  serve'
// RUN: ./app move %t/module.so && ls app.fkprof* | count 1 && %{calls} ' 10000  serve'

#include <dlfcn.h>
#include <flowkeep/Runtime.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef LIBRARY
static volatile int Sink;

void serve(int N) {
  if (N % 4)
    ++Sink;
}
#else
static void (*Serve)(int);

static void work(void) {
  for (int N = 0; N != 1000; ++N)
    Serve(N);
}

static int limitFiles(rlim_t Bytes) {
  return setrlimit(RLIMIT_FSIZE, &(struct rlimit){Bytes, RLIM_INFINITY});
}

int main(int Argc, char **Argv) {
  const char How = *Argv[1];
  if (How == 'm' ? chdir("elsewhere") || clearenv() : limitFiles(0))
    return 1;
  void *Module = dlopen(Argv[Argc - 1], RTLD_NOW);
  Serve = (void (*)(int))dlsym(Module, "serve");
  if (How == 'f' && fork())
    wait(NULL);
  work();
  if (How == 'c' || How == 'd')
    dlclose(Module);
  if (How == 'd' && (limitFiles(RLIM_INFINITY) || flowkeep_dump()))
    return 1;
  if (How == 'q' && !at_quick_exit(work))
    quick_exit(0);
}
#endif
