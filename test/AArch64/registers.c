// Flags and vectors of every kind keep their values while the buffer is
// emptied, and short branches still reach across the probes.
// DEFINE: %{flags} =
// DEFINE: %{cc} = flowkeep cc %aarch64 -O2 -static -mllvm -verify-machineinstrs %{flags} %s
// DEFINE: %{cpu} = cortex-a53
// DEFINE: %{run} = %{cc} -o %t.plain && %qemu -cpu %{cpu} %t.plain > %t.expected && %{cc} --trace=machine -o %t.exe \
// DEFINE:   && env FLOWKEEP_TRACE=%t.fktrace %qemu -cpu %{cpu} %t.exe | cmp - %t.expected
// RUN: %{run}
// REDEFINE: %{flags} = -march=armv8-a+sve
// REDEFINE: %{cpu} = max,sve-default-vector-length=128
// RUN: %{run}
// RUN: flowkeep trace --summary %t.fktrace | grep 'LD1W'
// REDEFINE: %{flags} = -march=armv9-a+sme -DMODE=__arm_streaming
// REDEFINE: %{cpu} = max,sme_fa64=off,sme-default-vector-length=32
// RUN: %{run}

#include <stdint.h>
#include <stdio.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

#ifndef MODE
#define MODE
#endif

static volatile uint32_t Cells[64];
static uint32_t Lanes[64];

__attribute__((noinline)) static unsigned __int128 carries(int Rounds) {
  unsigned __int128 Sum = 0;
  double Real = 1;
  for (int I = 0; I < Rounds; ++I) {
    Sum += (unsigned __int128)Cells[I % 64] << 60;
    Cells[(I + 1) % 64] = Sum % 2 ? I : Cells[3] * 77 + 1;
    Real = (Real / 2) + Cells[5];
  }
  return Sum + (uint64_t)Real;
}

__attribute__((noinline)) static uint64_t vectors(int Rounds) MODE {
#ifdef __ARM_FEATURE_SVE
  const svbool_t Some = svcmpne(svptrue_b32(), svindex_u32(0, 1), 5);
  svuint32_t Sum = svindex_u32(1, 3);
  for (int I = 0; I < Rounds; ++I) {
    Sum = svmla_m(Some, svld1(Some, Lanes + (I % 2)), Sum, Cells[I % 64] | 1);
    Lanes[I % 64] += I;
  }
  return svaddv(svptrue_b32(), Sum);
#else
  return Lanes[Rounds % 64];
#endif
}

#define EIGHT(Code) Code Code Code Code Code Code Code Code
// A branch on one bit reaches 32 KiB, which is enough without the probes.
__attribute__((noinline)) static uint32_t far(uint32_t N) {
  if (N & 4) {
    EIGHT(EIGHT(EIGHT(N = Cells[N % 64];)))
  }
  Cells[0] = N;
  return N;
}

int main(void) {
  const uint64_t Carries = (uint64_t)(carries(40000) >> 40);
  const uint64_t Vectors = vectors(40000);
  printf("%lu %lu %u\n", Carries, Vectors, far(far(4) | 4) + far(Cells[0] * 8));
}
