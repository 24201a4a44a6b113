// Inlining, rotation, unrolling and vectorising all have work here.
#include <stdio.h>
#include <stdlib.h>

static int clamp(int Value, int Limit) {
  if (Value > Limit) {
    putchar('!');
    return Limit;
  }
  return Value;
}

__attribute__((noinline)) static int total(const int *Items, int Size) {
  int Sum = 0;
  for (int I = 0; I < Size; ++I)
    Sum += Items[I];
  return Sum;
}

int main(int Argc, char **Argv) {
  static int Items[64];
  long Rounds = Argc > 1 ? strtol(Argv[1], NULL, 10) : 0;
  int Sum = 0;
  for (int Read = 0; (Read = getchar()) != EOF;)
    Sum += Read;
  for (int N = 0; N < Rounds; ++N) {
    Items[N % 64] = clamp(N, 2);
    Sum += clamp(total(Items, N % 10 ? 0 : 61), 1000);
  }
  printf("\n%d\n", Sum);
  return 0;
}
