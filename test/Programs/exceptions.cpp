// RUN: %recount %s %t simplifycfg-pu,block-placement | FileCheck %s

#include <cstdio>

namespace {
struct Guard {
  ~Guard() { std::putchar('d'); }
};
} // namespace

extern "C" {

// CHECK-LABEL: function risky: 200 calls
// CHECK: (leaked 25)
void risky(int N) {
  if (N % 8 == 0)
    throw N;
}

// An exception passes through without a landing pad.
// CHECK-LABEL: function plain: 100 calls
// CHECK-NEXT: entry: 100 (leaked 25)
void plain(int N) { risky(2 * N); }

// Two invokes share a landing pad, so its edges cannot be split.
// CHECK-LABEL: function guarded: 100 calls
// CHECK: entry: 100 -> invoke.cont 100, lpad 0
// CHECK: invoke.cont: 100 -> {{.*}} 75, lpad 25
void guarded(int N) {
  Guard G;
  risky((2 * N) + 1);
  plain(N);
}
}

int main() {
  for (int N = 0; N != 100; ++N)
    try {
      guarded(N);
    } catch (int Thrown) {
      std::printf("%d", Thrown);
    }
}
