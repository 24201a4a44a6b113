// Each copy of an unrolled fork gains its share of the children.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate -O2 %s -o app && ./app
// RUN: flowkeep cc --use=app.fkprof -O2 -emit-llvm -c %s -o - | flowkeep show --function=main - | FileCheck %s
// CHECK-COUNT-2: (gained ~1)

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int Sink;

__attribute__((noinline)) void work(int Job) {
  if (Job == 40)
    exit(0);
}

int main(void) {
#pragma unroll
  for (int Child = 0; Child != 2; ++Child)
    if (fork() == 0)
      for (;;)
        work(Sink++);
  wait(0);
  wait(0);
  return 0;
}
