// The loop is skipped unless `IsOn`, so the one that is left has a fifth of the
// trips.
// RUN: %recount %s %t 'default<O3>' -flowkeep-keep | FileCheck %s
// CHECK-LABEL: function trace: 500 calls
// CHECK: for.body: ~1200 ->

int IsOn;
volatile int Sink, Length = 12;

__attribute__((noinline)) void emit(int Value) {
  Sink += Value;
  IsOn = Sink != -1;
}

__attribute__((noinline)) void trace(int Steps) {
  for (int Step = 0; Step < Steps; ++Step)
    if (IsOn)
      emit(Step);
}

int main(void) {
  for (int Round = 0; Round != 500; ++Round) {
    IsOn = Round % 5 == 0;
    trace(Length);
  }
  return 0;
}
