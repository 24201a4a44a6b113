// The front end's IR takes a profile of any level, and all its counts are
// exact, since every call returns.
// DEFINE: %{check} = FileCheck %s --implicit-check-not='~' --implicit-check-not=warning
// RUN: %from-clang opt %s %t -O1 | %{check}
// RUN: %from-clang opt %s %t -O3 | %{check}
// RUN: %from-clang opt %s %t -Os | %{check}
// RUN: %from-clang opt %s %t -O2 -flto -fuse-ld=lld | %{check}
// RUN: %from-clang opt %s %t -O2 -mllvm -pgo-instrument-entry | %{check}
// RUN: %from-clang opt %s %t -O2 | %{check}

// RUN: flowkeep opt -passes=profile-load -flowkeep-profile=%t/app.profdata %t/app.bc \
// RUN:   -disable-output -pass-remarks=profile-load 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: remark: {{.*}} where clang instruments it at -O1 or -O2

// The source may have been named by another path in training.
// RUN: cp %s %t && cd %t && clang -O2 -fno-discard-value-names -Xclang -disable-llvm-passes -emit-llvm -c levels.c
// RUN: flowkeep opt -passes=profile-load -flowkeep-profile=app.profdata levels.bc | flowkeep show - | %{check}

volatile int Sink;

// Clang inlined each call before it counted.
// CHECK-LABEL: function tick: 0 calls
void tick(void) { ++Sink; }

// CHECK-LABEL: function main: 1 calls
// CHECK-LABEL: function sift: 600 calls
// CHECK: entry: 600 -> {{if.then 200, if.end 400|if.end 400, if.then 200}}
__attribute__((noinline)) static void sift(int Value) {
  if (Value % 3 == 0)
    tick();
}

int main(void) {
  for (int Value = 0; Value != 600; ++Value)
    sift(Value);
  return 0;
}
