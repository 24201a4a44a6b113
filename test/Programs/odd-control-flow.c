// RUN: %recount %s %t simplifycfg-pu,block-placement | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR < %t/out.ll

#include <stdio.h>

// CHECK-LABEL: function oneBlock: 30 calls
// CHECK-NEXT: entry: 30
int oneBlock(int N) { return N + 1; }

// CHECK-LABEL: function irreducible: 30 calls
// CHECK-NOT: ~
int irreducible(int N) {
  int Sum = 0;
  if (N & 1)
    goto Second;
First:
  Sum += putchar('a');
Second:
  Sum += putchar('b');
  if (--N > 0)
    goto First;
  return Sum;
}

// CHECK-LABEL: function computedGoto: 30 calls
// CHECK: indirectgoto: 60 -> {{.*}}Even 15, {{.*}}Odd 15, {{.*}}Done 30
// IR: indirectbr {{.*}} !prof
int computedGoto(int N) {
  static void *const Targets[] = {&&Even, &&Odd, &&Done};
  if (N == 100)
    goto Odd;
  goto *Targets[N & 1];
Even:
  putchar('e');
  goto *Targets[2];
Odd:
  putchar('o');
  goto *Targets[2];
Done:
  return N;
}

// CHECK-LABEL: function asmGoto: 30 calls
// CHECK: entry: 30 -> {{.*}} 30, {{.*}} 0
// IR: callbr
int asmGoto(int N) {
  __asm__ goto("" : : : : Elsewhere);
  putchar('f');
Elsewhere:
  return N;
}

// It is counted, but not changed.
// CHECK-LABEL: function untouched: 30 calls
// CHECK: if.then: 10 -> if.end 10
__attribute__((optnone, noinline)) int untouched(int N) {
  if (N < 10) {
  }
  return N;
}

// CHECK-LABEL: function tail: 465 calls
int tail(int N) {
  if (N == 0)
    return 0;
  __attribute__((musttail)) return tail(N - 1);
}

int main(void) {
  for (int N = 0; N != 30; ++N)
    printf("%d\n", oneBlock(N) + irreducible(N) + computedGoto(N) + asmGoto(N) +
                       untouched(N) + tail(N));
  return 0;
}
