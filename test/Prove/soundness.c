// Each formula gives the counts of a run of the transformed program, and those
// that the tracker calls exact. Each range holds the run's probabilities.
// RUN: %prove-case %s %t simplifycfg 'simplifycfg,instcombine<no-verify-fixpoint>' jump-threading lower-switch \
// RUN:   'simplifycfg<switch-to-lookup;switch-range-to-icmp;hoist-common-insts;sink-common-insts>' \
// RUN:   'simplifycfg,loop(loop-rotate)'

#include <stdio.h>

static unsigned State = 7;
static volatile int Sink;

__attribute__((noinline)) static int next(void) {
  State = (State * 1103515245) + 12345;
  return (int)(State >> 16);
}

int chained(int A) {
  if (A == 1 || A == 4 || A == 6)
    return next();
  if (A == 2)
    Sink = 1;
  return A > 3 && A < 9 ? A : 0;
}

int flagged(int A, int B) {
  int Found = 0;
  if (A > 5) {
    Sink = A;
    Found = 1;
  } else if (B & 1) {
    Found = B > 6;
  }
  if (Found)
    Sink = B;
  return !(A < B) ? A : B;
}

int tabled(int A) {
  switch (A) {
  case 0:
    return 11;
  case 1:
    return 5;
  case 2:
    return 9;
  case 4:
    return 2;
  case 5:
    return 40;
  default:
    return 0;
  }
}

int switchedTwice(int A, int B) {
  if (B > 4)
    switch (A) {
    case 1:
      return next();
    case 3:
      Sink = 3;
      break;
    default:
      break;
    }
  switch (A) {
  case 1:
  case 2:
    Sink = 2;
    return 1;
  case 7:
    return next();
  default:
    return 0;
  }
}

int searched(int Length, int Wanted) {
  for (int I = 0; I < Length; ++I)
    if (next() % 8 == Wanted)
      return I;
  return -1;
}

int main(void) {
  long Sum = 0;
  for (int Round = 0; Round < 500; ++Round) {
    int A = next() % 10, B = next() % 10;
    Sum += chained(A);
    Sum += flagged(A, B) + tabled(A);
    Sum += switchedTwice(A, B);
    Sum += searched(A, B);
  }
  printf("%ld\n", Sum);
}
