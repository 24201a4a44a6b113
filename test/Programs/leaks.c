// Flow ends at exit and longjmp, and starts again at setjmp.
// RUN: %recount %s %t simplifycfg-pu,block-placement | FileCheck %s

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf Retry;

// CHECK-LABEL: function main: 1 calls
// CHECK: (gained 14)
static void check(int N);
static void serve(void);

int main(void) {
  static int Next;
  (void)setjmp(Retry);
  while (Next < 100) {
    check(++Next);
    putchar('.');
  }
  serve();
}

// CHECK-LABEL: function check: 100 calls
// CHECK: if.then: 14 (leaked 14)
static void check(int N) {
  if (N % 7 == 0)
    longjmp(Retry, 1);
}

static void step(int N) {
  if (N == 40)
    exit(3);
}

// An endless loop: the only way out is inside a call.
// CHECK-LABEL: function serve: 1 calls
// CHECK: for.cond: 41 -> for.cond 40 (leaked 1)
static void serve(void) {
  for (int N = 0;; ++N)
    step(N);
}
