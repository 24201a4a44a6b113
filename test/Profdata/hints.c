// Counts replace the weights of __builtin_expect, also where they are
// estimates.
// RUN: %from-clang opt %s %t -O2 | grep 'leaked ~0'
// RUN: llvm-dis %t/out.bc -o - | FileCheck %s --implicit-check-not='"expected"'
// CHECK: !{!"branch_weights", i32 {{0, i32 900|900, i32 0}}}

volatile int Sink;
static void nothing(void) {}
void (*volatile Hook)(void) = nothing;

int main(void) {
  for (int Round = 0; Round != 900; ++Round) {
    Hook();
    if (__builtin_expect(Sink, 0))
      Hook();
  }
  return 0;
}
