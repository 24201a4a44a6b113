// Two calls that throw are merged, above their branch or below it. Flow then
// leaks in another block than it did.
// RUN: %recount %s %t 'function(simplifycfg<hoist-common-insts>)' -flowkeep-keep | FileCheck %s --check-prefix=ABOVE
// ABOVE-LABEL: function _Z7hoistedi: 30 calls
// ABOVE-NEXT: entry: 30 -> {{.*}} 10, {{.*}} 10 (leaked 10)
// RUN: %recount %s %t 'function(simplifycfg<sink-common-insts>)' -flowkeep-keep > /dev/null
// RUN: %recount %s %t 'default<O2>' -flowkeep-keep > /dev/null

volatile int Sink = 1, Rounds = 30;

__attribute__((noinline)) int check(int N) {
  if (N % 3 == 0)
    throw 1;
  return N;
}

__attribute__((noinline)) void hoisted(int N) {
  if (N & 1) {
    check(N);
    Sink = 1;
  } else {
    check(N);
    Rounds = 30;
  }
}

__attribute__((noinline)) int sunk(int N) {
  int Result = Rounds == 1 ? check(N / Sink) : check((N / Rounds) + N);
  if (Result & 1)
    Sink = 3;
  return Result;
}

int main() {
  for (int N = 0; N < Rounds; ++N)
    for (int Which = 0; Which != 2; ++Which)
      try {
        Which ? hoisted(N) : void(sunk(N));
      } catch (int) {
        Sink = 1;
      }
}
