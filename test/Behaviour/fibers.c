// A fiber goes on in another thread, after the first has ended and its storage
// has gone.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} = flowkeep cc -O2 -pthread %s
// DEFINE: %{contexts} = flowkeep show --contexts --function=step app.fkprof | FileCheck %s && rm app.fkprof
// RUN: %{cc} --generate=all,atomic -o app && ./app && %{contexts}
// RUN: %{cc} --generate=all,atomic -fPIC -o app && ./app && %{contexts}
// RUN: %{cc} --generate=all,atomic -fPIC -shared -o %t/libapp.so
// RUN: clang %t/libapp.so -o app && ./app && %{contexts}
// RUN: %{cc} --generate=all,atomic -femulated-tls -o app && ./app && %{contexts}
// CHECK: {{ 5  step .*}}{{[[:space:]]+}}from call 0 of fiber

// DEFINE: %{threads} = flowkeep trace --function=step app.fktrace | cut -d' ' -f1 | sort -u | count 5
// RUN: %{cc} --trace=ir -fPIC -o app && ./app && %{threads}
// RUN: %if x86-64 %{ %{cc} --trace=machine -o app && ./app && %{threads} %}

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

static ucontext_t Fiber, Home;
static volatile int Steps;

static void step(void) { ++Steps; }
static void (*volatile Step)(void) = step;

static void fiber(void) {
  for (;;) {
    Step();
    swapcontext(&Fiber, &Home);
  }
}

static void *carry(void *Unused) {
  swapcontext(&Home, &Fiber);
  return Unused;
}

int main(void) {
  enum { Size = 1 << 20 };
  static char FiberStack[Size];
  getcontext(&Fiber);
  Fiber.uc_stack = (stack_t){.ss_sp = FiberStack, .ss_size = Size};
  makecontext(&Fiber, fiber, 0);
  for (int I = 0; I != 5; ++I) {
    // A thread's own variables lie at the top of the stack that it is given.
    void *Stack = mmap(NULL, Size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_attr_t Options;
    pthread_attr_init(&Options);
    pthread_attr_setstack(&Options, Stack, Size);
    pthread_t Thread;
    pthread_create(&Thread, &Options, carry, NULL);
    pthread_join(Thread, NULL);
    mprotect(Stack, Size, PROT_NONE);
  }
  return Steps != 5;
}
