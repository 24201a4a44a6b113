// Exceptions pass through placed functions whose prologue is shrink-wrapped.
// REQUIRES: qemu-aarch64
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang++ -O2 -fprofile-generate %s -o train
// RUN: env LLVM_PROFILE_FILE=app.profraw ./train
// RUN: llvm-profdata merge app.profraw -o app.profdata
// RUN: ./train throw > expected
// DEFINE: %{flags} =
// DEFINE: %{run} = clang++ --target=aarch64-linux-gnu -static -fuse-ld=lld -O2 %{flags} \
// DEFINE:   -fprofile-use=app.profdata -fpass-plugin=%plugin -Rpass=block-placement %s -o app 2>&1 \
// DEFINE:   | FileCheck %s && timeout 60 qemu-aarch64 ./app throw | cmp - expected
// RUN: %{run}
// REDEFINE: %{flags} = -fno-asynchronous-unwind-tables
// RUN: %{run}
// REDEFINE: %{flags} = -mbranch-protection=standard
// RUN: %{run}
// CHECK-DAG: placed the machine blocks of joined
// CHECK-DAG: placed the machine blocks of rare

#include <cstdio>

static volatile int Fuse, Sink;

extern "C" {

__attribute__((noinline)) int burn(int N) {
  Fuse = Fuse - (Fuse > 0);
  if (Fuse == 1)
    throw N;
  return N & 3;
}

// Two hot blocks lead to the prologue, so a copy of it would save a jump.
__attribute__((noinline)) int joined(int Kind, int N) {
  if (Kind == 2)
    return 0;
  if (Kind) {
    Sink = 1;
    if (N == 40)
      return 5;
    Sink = 2;
    Sink = 3;
  } else {
    asm volatile("nop");
    if (N == 60)
      return 6;
    asm volatile("nop; nop");
  }
  burn(0);
  if (Fuse)
    Sink = burn(2);
  return burn(1) + 7;
}

// The prologue is cold, and the loop after it is hot.
__attribute__((noinline)) int rare(int N) {
  if (N % 800 != 3)
    return 1;
  if (burn(1)) {
    while (burn(Sink = Sink + 1) || Sink < 9000)
      ;
    Sink = 0;
  }
  return 2;
}

#define FOUR(Code) Code Code Code Code
// Copies may add only a share of the code that ran.
__attribute__((noinline)) void bulk() {
  FOUR(FOUR(FOUR(FOUR(FOUR(Sink = 4; Sink = 0;)))))
}
}

int main(int Argc, char **) {
  int Caught = 0, Sum = 0;
  bulk();
  for (int N = Sink; N != 2400; ++N)
    try {
      Fuse = Argc > 1 ? N % 7 : 0;
      Sum += joined(N % 3, N);
      Sum += rare(N);
    } catch (int) {
      ++Caught;
    }
  std::printf("%d %d\n", Caught, Sum);
}
