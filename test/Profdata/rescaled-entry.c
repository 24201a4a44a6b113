// LLVM's loader rescales the entry count of a function with an irreducible
// loop. The counters still prove the true one.
// RUN: %from-clang clang %s %t -O2 | FileCheck %s
// RUN: %from-clang opt %s %t -O2 | FileCheck %s
// CHECK: function weave: 400 calls
// CHECK-NEXT: entry: 400 -> {{.* 300, .* 100$|.* 100, .* 300$}}

volatile int Warp, Weft;

__attribute__((noinline)) void weave(int StartsLate, int Steps) {
  if (StartsLate)
    goto weft;
warp:
  ++Warp;
  if (--Steps < 0)
    return;
  if (Steps % 5)
    goto warp;
weft:
  ++Weft;
  if (--Steps < 0)
    return;
  if (Steps % 40)
    goto weft;
  goto warp;
}

int main(void) {
  for (int Round = 0; Round != 400; ++Round)
    weave(Round % 4 == 0, 90 + Round % 9);
  return 0;
}
