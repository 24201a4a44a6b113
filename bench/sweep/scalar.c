/// \file
/// Small functions, each shaped so that some of LLVM's passes change it.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline))

enum { Size = 64 };

static unsigned Sum;
volatile int Limit = 23;
int Flag, Last;
int Row[Size], Column[Size], Grid[Size][Size];

KEPT void note(unsigned Value) { Sum = (Sum * 31) + Value; }
KEPT void remember(int Value) { Last = Value; }
KEPT static int square(int Value) { return Value * Value; }

KEPT static int unusedResult(int Value, int Unused) {
  (void)Unused;
  if (Value % 3)
    note(1);
  else
    note(2);
  return Value;
}

KEPT static int byPointer(const int *Value) {
  return *Value % 5 ? *Value : square(*Value);
}

KEPT void repeatedCalls(int Trips) {
  int Trip = 0;
  do {
    remember(Trips);
    Row[Trip % Size] += square(Trips);
  } while (++Trip < Trips);
  remember(1);
  if (Trips % 4)
    remember(1);
}

KEPT unsigned short checksum(unsigned short Check, unsigned short Data) {
  for (int Bit = 0; Bit < 16; ++Bit) {
    int IsOdd = (Check ^ Data) & 1;
    Check >>= 1;
    Data >>= 1;
    Check = IsOdd ? Check ^ 0x8408 : Check;
  }
  return Check;
}

KEPT int idioms(int Length, unsigned Bits) {
  int Ones = 0;
  for (int At = 0; At < Length; ++At)
    Column[At] = 0;
  for (; Bits; Bits &= Bits - 1)
    ++Ones;
  for (int Idle = 0; Idle < Length; ++Idle)
    Ones += 2;
  return Ones;
}

KEPT void invariant(int Trips, int Mode) {
  for (int Trip = 0; Trip < Trips; ++Trip) {
    if (Mode)
      note(Trip);
    if (Flag)
      note(7);
    if (Trip == 0)
      note(8);
    if (Trip < 5)
      Row[Trip] ^= 1;
  }
}

KEPT void arrays(int *To, const int *From, int Length) {
  for (int At = 0; At < Length; ++At)
    To[At] += From[At];
  for (int At = 0; At < Length; ++At)
    if (From[At] & 1)
      To[At] = At;
  for (int At = 0; At < 4; ++At)
    note(To[At]);
}

KEPT void nest(void) {
  for (int Inner = 0; Inner < Size; ++Inner)
    for (int Outer = 0; Outer < Size; ++Outer)
      Grid[Outer][Inner] += Inner;
  for (int At = 0; At < Size; ++At)
    Row[At] += At;
  for (int At = 0; At < Size; ++At)
    Column[At] += Row[At];
}

KEPT int machine(int Steps) {
  int State = 0;
  for (int Step = 0; Step < Steps; ++Step)
    switch (State) {
    case 0:
      State = Step % 3 ? 1 : 2;
      break;
    case 1:
      note(Step);
      State = 2;
      break;
    default:
      State = 0;
    }
  return State;
}

KEPT int threaded(int Value) {
  int Kind = 0;
  if (Value % 7 == 0) {
    note(3);
    Kind = 1;
  }
  if (Kind)
    note(4);
  if (Value > 10 && Value < 90 && Value != 50)
    return Value / (Limit + 1);
  switch (Value & 7) {
  case 0:
    return 11;
  case 1:
    return 5;
  case 2:
  case 3:
    return 19;
  case 5:
    return 2;
  default:
    return 0;
  }
}

KEPT int sumDown(int Value, int Total) {
  return Value <= 0 ? Total : sumDown(Value - 3, Total + Value);
}

KEPT int twoDoors(int Steps) {
  if (Steps & 1)
    goto second;
first:
  note(5);
second:
  if (--Steps > 0)
    goto first;
  return Steps;
}

void mostlyIdle(int Value) {
  if (Value % 50)
    return;
  for (int Step = 0; Step < Value % 9; ++Step) {
    note(Step);
    if (Step == 2)
      note(Value);
  }
  note(6);
  note(7);
  note(8);
}

KEPT static void twinA(int Value) {
  if (Value & 1)
    note(Value + 9);
}
KEPT static void twinB(int Value) {
  if (Value & 1)
    note(Value + 9);
}
static void (*const Twins[])(int) = {twinA, twinB};

KEPT int library(int Value) {
  char Text[16];
  char *Scratch = malloc(Value + 1);
  memcpy(Text, Value % 6 ? "alpha" : "omega", 6);
  memset(Row, 0, Value % 3 * sizeof(int));
  free(Scratch);
  return (strcmp(Text, "al") > 0) + (memcmp(Text, "ome", 3) == 0);
}

static int Start;
__attribute__((constructor)) static void begin(void) { Start = square(4); }

int main(void) {
  for (int Round = 0; Round < 400; ++Round) {
    int Trips = Round % Limit;
    Flag = Round % 10 == 0;
    unusedResult(Round, Start);
    note(byPointer(&Trips));
    repeatedCalls(Trips);
    note(checksum(Sum, Round));
    note(idioms(Trips, Round));
    invariant(Trips, Round % 3);
    arrays(Row, Column, Trips);
    note(machine(Trips));
    note(threaded(Round % 101));
    note(sumDown(Trips, 0));
    note(twoDoors(Trips));
    mostlyIdle(Round);
    Twins[Round % 5 == 0](Round);
    twinB(Round);
    note(library(Trips));
    if (Round % 40 == 0)
      nest();
  }
  printf("%u %d %d\n", Sum, Last, Grid[3][5]);
  return 0;
}
