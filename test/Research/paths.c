// After simplifycfg-pu, paths that are exact equal those of a run.
// RUN: clang -O2 -Xclang -disable-llvm-passes -emit-llvm -c %s -o - | opt -passes='sroa,instcombine<no-verify-fixpoint>' -o %t.bc
// RUN: %check-paths %t.bc | FileCheck %s
// DEFINE: %{all} = simplifycfg-pu<switch-range-to-icmp;switch-to-lookup;hoist-common-insts;sink-common-insts>
// RUN: %check-paths %t.bc 'simplifycfg-pu,%{all},block-placement' | FileCheck %s --check-prefix=ALL

// CHECK: exact: diamond threaded chain range loop merged main
// CHECK: estimated: shortCircuit
// ALL: exact: diamond threaded chain range loop

static volatile int Sink;

int diamond(int N) {
  int Value = 3;
  if (N % 3)
    Value = 5;
  if (N % 5)
    Sink = Value;
  return Value;
}

// The second test is decided by the first.
void threaded(int N) {
  int IsOpen = 1;
  if (N % 4) {
    Sink = 1;
    IsOpen = 0;
  }
  if (IsOpen)
    Sink = 2;
}

void chain(int N) {
  if (N == 1)
    Sink = 1;
  else if (N == 4)
    Sink = 2;
  else if (N == 9)
    Sink = 3;
}

void range(int N) {
  switch (N) {
  case 3:
  case 4:
  case 5:
    Sink = N;
    break;
  default:
    break;
  }
}

void loop(int N) {
  for (int I = 0; I < N % 7; ++I) {
    if (I == 2)
      continue;
    if (I == 4)
      break;
    Sink = I;
  }
}

void merged(int N, int M) {
  if (N > 10)
    if (M > 3)
      Sink = 1;
}

// No old path says which of the two cases of the new switch was taken.
void shortCircuit(int N) {
  if ((N == 2) | (N == 7) | (N == 11))
    Sink = 1;
}

int main(void) {
  for (int N = 0; N != 100; ++N) {
    diamond(N);
    threaded(N);
    chain(N % 10);
    range(N % 8);
    loop(N);
    merged(N, N % 6);
    shortCircuit(N % 12);
  }
}
