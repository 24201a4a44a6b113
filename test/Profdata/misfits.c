// RUN: %from-clang opt %s %t -O2 > /dev/null && cd %t
// DEFINE: %{emit} = clang -emit-llvm -c %s -o other.bc
// DEFINE: %{raw} = %{emit} -Xclang -disable-llvm-passes
// DEFINE: %{load} = flowkeep opt -passes=profile-load -flowkeep-profile=app.profdata

// RUN: %{emit} -O2 && %status 2 %{load} other.bc -o no.bc | FileCheck %s --check-prefixes=OPTIMISED,ADVICE
// OPTIMISED: error: flowkeep: app.profdata: the profile does not fit 'other.bc', which is already optimised
// RUN: %{emit} -O0 && %status 2 %{load} other.bc -o no.bc | FileCheck %s --check-prefix=ADVICE
// ADVICE: clang-22 -O2 -Xclang -disable-llvm-passes -emit-llvm -c {{.*}}misfits.c

// An edited function has no counts, and those of its callees are not certain.
// RUN: %{raw} -O2 -DEDITED && %{load} other.bc -o edited.bc 2>&1 | grep "no counts for 'walk', which had another CFG"
// RUN: flowkeep show edited.bc | FileCheck %s --check-prefix=EDITED
// EDITED: function leaf: ~20 calls
// EDITED: function walk: no profile
// EDITED: function main: 1 calls

// A file that was not trained is an error in opt, and a warning in a build.
// RUN: echo 'int other(int x) { return x; }' > other.c
// RUN: clang -O2 -Xclang -disable-llvm-passes -emit-llvm -c other.c
// RUN: %status 2 %{load} other.bc -o no.bc | grep 'matches no function'
// RUN: clang -O2 -fprofile-use=app.profdata -fpass-plugin=%plugin -c other.c 2>&1 \
// RUN:   | grep "has counts for no function of 'other.c'"

// LLVM places its counters by branch probabilities, which a profile changes.
// RUN: %{load} app.bc | %{load} -o twice.bc 2>&1 | grep 'already had a profile'
// RUN: flowkeep show twice.bc | grep 'function walk: ~1 calls'

// RUN: %cut-each app.profdata cut.profdata flowkeep show cut.profdata
// RUN: cat app.profdata | flowkeep opt -passes=profile-load -flowkeep-profile=/dev/stdin app.bc \
// RUN:   | flowkeep show - | grep 'function leaf: 20 calls'

volatile int Sink;

__attribute__((noinline)) int leaf(int Value) {
  Sink = Value;
  return Value + 1;
}

__attribute__((noinline)) void walk(int Steps) {
  for (int Step = 0; Step < Steps; ++Step)
    if (Step % 2)
      leaf(Step);
#ifdef EDITED
  if (Sink)
    leaf(0);
#endif
}

int main(void) {
  for (Sink = 0; Sink < 3;)
    ++Sink;
  walk(40);
  return 0;
}
