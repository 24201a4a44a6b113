// The runtimes finish their files, or complain, on a stack of 8 KiB.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate=all -O2 -Wl,-z,now %s -o app && ./app && ./app
// RUN: ln -s app.fkprof link.fkprof && env FLOWKEEP_PROFILE=link.fkprof ./app
// RUN: flowkeep show app.fkprof | grep ' 3  quit'
// RUN: env FLOWKEEP_PROFILE=/dev/full ./app 2>&1 | grep 'No space left'
// RUN: echo text > app.fkprof && ./app 2>&1 | grep 'writing to'
// RUN: flowkeep cc --trace=ir -O2 -Wl,-z,now %s -o app && ./app
// RUN: flowkeep trace --function=quit app.fktrace | count 200000
// RUN: sh -c 'ulimit -f 8; exec ./app' 2>&1 | grep 'File too large'

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

static volatile int Sink;

static void quit(void) {
  for (int I = 0; I != 200000; ++I)
    Sink = I;
  exit(0);
}

int main(void) {
  enum { Guard = 1 << 16, Size = 8192 };
  char *Stack =
      mmap(NULL, Guard + Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(Stack + Guard, Size, PROT_READ | PROT_WRITE);
  static ucontext_t Fiber;
  getcontext(&Fiber);
  Fiber.uc_stack = (stack_t){.ss_sp = Stack + Guard, .ss_size = Size};
  makecontext(&Fiber, quit, 0);
  return setcontext(&Fiber);
}
