// A recursion that the optimiser turns into a loop takes no stack with probes
// either, and its counts stay exact.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{kind} = edges
// DEFINE: %{run} = flowkeep cc --generate=%{kind} -O2 %s -o %{kind} && ./%{kind} \
// DEFINE:   && flowkeep show --top=all %{kind}.fkprof | FileCheck %s --implicit-check-not=~
// RUN: %{run}
// REDEFINE: %{kind} = paths
// RUN: %{run}
// REDEFINE: %{kind} = all
// RUN: %{run}
// RUN: flowkeep cc --use=all.fkprof --generate=late -O2 %s -o late && ./late
// CHECK-DAG: 2500001  even
// CHECK-DAG: 2500000  odd
// CHECK-DAG: 5000001  sum

static volatile int Sink;
static volatile long Depth = 5000000;

int odd(long N);

__attribute__((noinline)) int even(long N) {
  if (!N)
    return 1;
  if (N % 3 == 0)
    ++Sink;
  return odd(N - 1);
}

__attribute__((noinline)) int odd(long N) { return N ? even(N - 1) : 0; }

__attribute__((noinline)) long sum(long N) {
  ++Sink;
  return N ? N + sum(N - 1) : 0;
}

int main(void) { return !even(Depth) || sum(Depth) != Depth * (Depth + 1) / 2; }
