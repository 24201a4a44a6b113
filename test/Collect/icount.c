// RUN: flowkeep icount %s | FileCheck %s
// CHECK: opcode
// CHECK: {{^ +}}5 {{.*}} mul
// CHECK: function
// CHECK: line
// CHECK: icount.c:

// What follows a call that never returns has not run.
// RUN: flowkeep icount --format=ir %s | FileCheck %s --check-prefix=IR
// IR: define {{.*}} @main
// IR: call void @check({{.*}} ; 6
// IR: mul nsw {{.*}} ; 5

// RUN: flowkeep icount -O2 --format=ir %s | not grep '%%N = alloca'
// RUN: flowkeep icount --format=callgrind %s -o %t.out && FileCheck %s --check-prefix=GRIND < %t.out
// GRIND: events: Ir
// GRIND: fl=(1) /{{.*}}icount.c
// GRIND: fn=(2) main

// RUN: flowkeep icount --format=ir --profile=%S/../Formats/Inputs/version1.fkprof \
// RUN:   %S/../Formats/Inputs/sample.ll | grep '%%pick = select .* ; 30$'

#include <stdlib.h>

void check(int N) {
  if (N == 5)
    exit(0);
}

int main(void) {
  volatile int Product = 1;
  for (int N = 0;; ++N) {
    check(N);
    Product = Product * 3;
  }
}
