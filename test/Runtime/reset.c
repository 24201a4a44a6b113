// A function that runs on after a reset is not taken for one that never ran,
// even if it ends in the block where it was reset.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate -O2 %s -o app && ./app
// RUN: flowkeep cc --use=app.fkprof -O2 -Werror -emit-llvm -c %s -o used.bc
// RUN: flowkeep show used.bc | FileCheck %s
// CHECK-DAG: function step: {{~?}}1000 calls
// CHECK-DAG: function main: ~1 calls

#include <flowkeep/Runtime.h>
#include <stdlib.h>

static volatile int Sink;

__attribute__((noinline)) void step(int N) {
  if (N == 100)
    flowkeep_reset();
  if (N == 1100)
    exit(0);
}

int main(void) {
  for (int N = 0; N < 2000 + Sink; ++N)
    step(N);
}
