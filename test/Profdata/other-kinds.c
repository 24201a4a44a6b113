// No count is exact in a profile whose numbers are not plain counts.
// RUN: %from-clang clang %s %t -O2 -fprofile-instr-generate | FileCheck %s
// RUN: %status 2 flowkeep opt -passes=profile-load -flowkeep-profile=%t/app.profdata %t/app.bc -disable-output \
// RUN:   | grep 'this is a front-end profile'
// RUN: %from-clang clang %s %t -O2 -mllvm -pgo-block-coverage | FileCheck %s
// RUN: %status 2 flowkeep opt -passes=profile-load -flowkeep-profile=%t/app.profdata %t/app.bc -disable-output \
// RUN:   | grep 'records coverage, not counts'
// RUN: %from-clang clang %s %t -O2 -mllvm -sampled-instrumentation | FileCheck %s
// RUN: %from-clang opt %s %t -O2 -mllvm -sampled-instrumentation | FileCheck %s --check-prefixes=SAMPLED,CHECK
// SAMPLED: warning: {{.*}} cannot all be true, as happens when they are sampled

// Nor in one that LLVM loaded without the plugin.
// RUN: %from-clang opt %s %t -O2 | grep 'function pick: 100000 calls'
// RUN: clang -O2 -fprofile-use=%t/app.profdata -emit-llvm -c %s -o - | flowkeep show - | FileCheck %s

// CHECK: function pick: ~{{[0-9]+}} calls

volatile int Sink;

__attribute__((noinline)) void pick(int Value) {
  if (Value % 4 == 1)
    Sink = Value;
}

int main(void) {
  for (int Value = 0; Value != 100000; ++Value)
    pick(Value);
  return 0;
}
