// A callee's count follows its calls when a pass hoists, outlines or redirects
// them.
// RUN: %recount %s %t 'default<O2>' -flowkeep-keep | FileCheck %s
// CHECK: function setMode: ~{{(59|60|61)}} calls

// RUN: %recount %s %t 'require<profile-summary>,hotcoldsplit' -flowkeep-keep -profile-summary-cold-count=9 \
// RUN:   | FileCheck %s --check-prefix=OUTLINED
// OUTLINED: function step.cold.1: ~6 calls

// RUN: %recount %s %t 'function(jump-table-to-switch)' -flowkeep-keep > /dev/null
// RUN: %recount --kinds=values %s %t 'function(jump-table-to-switch)' -flowkeep-keep \
// RUN:   | FileCheck %s --check-prefix=TABLE
// TABLE: call.0 ~45, call.1 ~15

int Mode;
volatile int Sink, Trips = 30;

__attribute__((noinline)) void setMode(int Value) { Mode = Value; }
__attribute__((noinline)) void note(int Value) { Sink += Value; }

__attribute__((noinline)) unsigned spin(int Value, int Left) {
  unsigned Hash = 7;
  do {
    setMode(Value);
    Hash = (Hash * 5) + (Hash >> 2);
  } while (--Left);
  return Hash;
}

__attribute__((weak)) void step(int Value) {
  if (Value % 10 == 0) {
    note(Value);
    note(2);
    note(3);
    note(4);
    note(5);
  }
  Sink = Value;
}

static void up(void) { ++Sink; }
static void down(void) { --Sink; }
static void (*const Moves[])(void) = {up, down};

int main(void) {
  for (long Round = 0; Round != 60; ++Round) {
    Sink = (int)spin((int)Round, Trips);
    step((int)Round);
    Moves[Round % 4 / 3]();
  }
  return 0;
}
