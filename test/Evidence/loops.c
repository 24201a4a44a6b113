// Trip counts decide guards, vector bodies, unrolled copies and remainders.
// RUN: %recount --kinds=trips %s %t 'default<O2>' -flowkeep-keep > /dev/null
// RUN: flowkeep diff %t/out.ll %t/out.counted.fkprof | FileCheck %s
// RUN: flowkeep show %t/out.ll | FileCheck %s --check-prefix=COUNTS
// RUN: %recount %s %t 'default<O2>' -flowkeep-keep > /dev/null
// RUN: flowkeep diff %t/out.ll %t/out.counted.fkprof | FileCheck %s --check-prefix=EDGES

// CHECK: misdirected 0.000%
// COUNTS-LABEL: function vectorised
// COUNTS: vector.body: ~3600 -> middle.block ~500, vector.body ~3100
// COUNTS-LABEL: function unrolled
// COUNTS: for.body.epil: ~1600 -> for.end ~600, for.body.epil ~1000
// COUNTS-LABEL: function peeled
// COUNTS: for.body.peel: ~600 -> for.body.peel{{[0-9]+}} ~200, for.end ~400
// EDGES: misdirected {{[1-9]}}

int Numbers[100];
volatile int Sink;
volatile int Lengths[] = {0, 0, 0, 1, 7, 7, 8, 67, 67, 3};

__attribute__((noinline)) static void vectorised(int Length) {
  for (int I = 0; I < Length; ++I)
    Numbers[I] += 3;
}

__attribute__((noinline)) static void unrolled(int Length) {
#pragma clang loop unroll_count(4)
  for (int I = 0; I < Length; ++I)
    Sink = I;
}

__attribute__((noinline)) static void peeled(int Length) {
#pragma clang loop unroll(enable)
  for (; Length > 1; Length /= 5)
    Sink = Length;
}

int main(void) {
#pragma clang loop unroll(disable)
  for (int Round = 0; Round != 1000; ++Round) {
    vectorised(Lengths[Round % 10]);
    unrolled(Lengths[Round % 10]);
    peeled(Lengths[Round % 10]);
  }
}
