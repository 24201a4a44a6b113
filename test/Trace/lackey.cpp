// Machine-level records equal lackey's in the same run, in order.
// REQUIRES: x86-64
// RUN: %check-trace lackey %s %t-O0.exe -O0
// RUN: %check-trace lackey %s %t-frame.exe -O1 -fno-omit-frame-pointer -fno-plt -fPIC -ftls-model=local-exec
// RUN: %if avx2 %{ %check-trace lackey %s %t-avx.exe -O3 -mavx2 %}
// RUN: %check-trace lackey %s %t-O2.exe -O2 -g
// RUN: flowkeep trace %t-O2.fktrace | FileCheck %s

#include <cstdint>
#include <cstdio>
#include <stdexcept>

#define APART __attribute__((noinline))

namespace {

volatile uint64_t Seed = 3;
thread_local int PerThread[8], Calls;
int Numbers[1024];

struct Large {
  uint64_t Words[90];
};

// CHECK-DAG: W {{.*}} 8 spill {{.*}}crowded{{.*}}lackey.cpp
// CHECK-DAG: R {{.*}} 8 reload {{.*}}crowded
// CHECK-DAG: W {{.*}} 8 push {{.*}}crowded
// CHECK-DAG: R {{.*}} 8 pop {{.*}}crowded
// CHECK-DAG: R {{.*}} 8 return {{.*}}crowded
// No register is free, and carries live across loads.
APART uint64_t crowded(int Rounds) {
  uint64_t V[20];
#pragma clang loop unroll(full)
  for (uint64_t &Each : V)
    Each = Seed;
  for (int Round = 0; Round < Rounds; ++Round) {
    unsigned long long Carry = 0;
#pragma clang loop unroll(full)
    for (int I = 0; I != 20; ++I)
      V[I] = __builtin_addcll(V[I],
                              V[(I + 7) % 20] ^ uint64_t(Numbers[V[I] % 1024]),
                              Carry, &Carry);
  }
  uint64_t Sum = 0;
#pragma clang loop unroll(full)
  for (uint64_t Each : V)
    Sum = (Sum * 3) + Each;
  return Sum;
}

// Its array lies in the red zone, while the buffer fills several times.
APART int leaf(int Rounds) {
  volatile int Local[24];
  for (int I = 0; I != 24; ++I)
    Local[I] = I;
  for (int I = 0; I < Rounds; ++I)
    Local[I % 24] = Local[(I + 5) % 24] + 1;
  return Local[3];
}

// CHECK-DAG: R {{.*}} 16 plain {{.*}}vectors
// The sum stays in a vector register while the buffer is emptied.
APART int vectors(int Rounds) {
  int Sum = 0;
  for (int Round = 0; Round < Rounds; ++Round)
    for (int &Number : Numbers)
      Sum += Number ^= Round;
  return Sum;
}

// CHECK-DAG: W {{.*}} 4 thread-local {{.*}}perThread
APART int perThread(int Index) { return ++PerThread[Index % 8] + Calls++; }

APART uint64_t byValue(Large Copy) { return Copy.Words[Seed]; }

// CHECK-DAG: R {{.*}} 8 string {{.*}} REP_MOVSQ_64
// CHECK-DAG: W {{.*}} 8 string {{.*}} REP_MOVSQ_64
// CHECK-DAG: W {{.*}} 8 call {{.*}}strings
APART uint64_t strings() {
  static Large Whole;
  Whole.Words[Seed] = Seed;
  return byValue(Whole);
}

APART long double extended(int Rounds) {
  static long double Table[3] = {1, 2, 3};
  long double Sum = 0;
  for (int I = 0; I < Rounds; ++I)
    Sum += Table[I % 3] += 1;
  return Sum;
}

APART int thrower(int Depth) {
  volatile int *Frame = static_cast<int *>(__builtin_alloca(8 * (Seed + 1)));
  *Frame = Depth;
  if (!Depth)
    throw std::runtime_error("deep");
  return thrower(Depth - 1) + *Frame;
}

APART int table(int Way) {
  switch (Way) {
  case 0:
    return leaf(1);
  case 1:
    return perThread(1);
  case 2:
    return vectors(1) + 1;
  case 3:
    return int(strings());
  case 4:
    return thrower(3);
  default:
    return 0;
  }
}

int (*volatile Indirect)(int) = table;

} // namespace

int main() {
  uint64_t Sum = crowded(int(20 * Seed)) + leaf(int(4000 * Seed)) +
                 vectors(int(Seed)) + uint64_t(extended(int(2000 * Seed)));
  for (int Way = 0; Way != 6; ++Way)
    try {
      Sum += Indirect(Way);
    } catch (const std::exception &Caught) {
      Sum += *Caught.what();
    }
  std::printf("%llu\n", static_cast<unsigned long long>(Sum));
}
