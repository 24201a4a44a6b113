// Flags that change how code is emitted leave its trace as it was.
// REQUIRES: x86-64
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{flags} =
// DEFINE: %{check} = flowkeep c++ --trace=machine -O2 -fPIC %{flags} %s -o app && ./app \
// DEFINE:   && flowkeep trace app.fktrace | FileCheck %s
// RUN: %{check}
// REDEFINE: %{flags} = -fbasic-block-sections=all
// RUN: %{check}
// REDEFINE: %{flags} = -fno-integrated-as
// RUN: %{check}
// REDEFINE: %{flags} = -fxray-instrument -fxray-instruction-threshold=1
// RUN: %{check}
// CHECK: W {{.*}} call {{.*}} main
// CHECK: R {{.*}} 8 plain {{.*}} _Z7attempt
// CHECK: W {{.*}} 4 plain {{.*}} _Z7attempt
// CHECK: R {{.*}} return {{.*}} main

volatile int Sink;

void attempt(int N);
__attribute__((noinline)) void attempt(int N) {
  Sink = N;
  if (N)
    throw N; // NOLINT
}

int main(int Argc, char **) {
  try {
    attempt(Argc);
  } catch (int) {
    return 0;
  }
  return 1;
}
