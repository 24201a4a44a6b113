// LLVM derives counts as if every call returned. Those that rest on a call that
// may not have are estimates, and the others stay exact.
// RUN: %from-clang opt %s %t -O2 | FileCheck %s --implicit-check-not=warning
// RUN: %from-clang clang %s %t -O2 | grep 'function calm: 50 calls'
// RUN: %from-clang clang %s %t -O3 > /dev/null

#include <csetjmp>
#include <cstdio>
#include <cstdlib>

#define KEPT extern "C" __attribute__((noinline))

volatile int Sink;
static std::jmp_buf Landing;

// CHECK-LABEL: function guard: 50 calls
// CHECK-NOT: ~
KEPT void guard(int Value) {
  if (Value > 1000)
    std::exit(1);
}

// Its callee can exit, but is proved not to have.
// CHECK-LABEL: function calm: 50 calls
// CHECK-NOT: ~
KEPT void calm(int Value) {
  guard(Value);
  if (Value % 5 == 0)
    std::puts("calm");
}

// CHECK-LABEL: function leave:
KEPT void leave(int Value, int How) {
  if (Value % 7 != 6)
    return;
  if (How == 0)
    throw Value;
  if (How == 1)
    std::longjmp(Landing, 1);
  std::exit(0);
}

// CHECK-LABEL: function rounds:
// CHECK: leaked
KEPT void rounds(int Limit, int How) {
  for (int Value = 0; Value < Limit; ++Value) {
    if (Value % 2)
      Sink = Value;
    leave(Value, How);
    if (Value % 3)
      Sink = -Value;
  }
}

KEPT void jumpOnce(int Limit) {
  if (!setjmp(Landing))
    rounds(Limit, 1);
}

// The profile is written before these run.
// CHECK-LABEL: function farewell: ~0 calls
KEPT void farewell() { Sink = 1; }
static struct Guest {
  ~Guest() { farewell(); }
} Last;
__attribute__((destructor)) static void finish() { Sink = 2; }

// NOLINTNEXTLINE(bugprone-exception-escape): the last round exits instead.
int main() {
  for (int Value = 0; Value != 50; ++Value)
    calm(Value);
  for (int Limit = 0; Limit != 12; ++Limit) {
    try {
      rounds(Limit, 0);
    } catch (int Thrown) {
      Sink = Thrown;
    }
    jumpOnce(Limit);
  }
  rounds(20, 2);
}
