// It has what makes LLVM's counters hard to place: computed gotos, a function
// that is specialised, a call that never returns, selects and value sites.
#include <stdlib.h>
#include <string.h>

int other(int N);

static volatile int Sink;

static int twice(int N) { return 2 * N; }
static int (*volatile Step)(int) = twice;

__attribute__((noinline)) static int helper(int N) { return N % 3 ? N : Sink; }

__attribute__((noinline)) int interpret(const char *Code) {
  static const void *const Labels[] = {&&Add, &&Skip, &&Stop};
  int Sum = 0;
  if (!Sink)
    goto *Labels[(int)*Code++];
Add:
  Sum += helper(Sum);
#ifdef EDIT
  if (Sum == 77)
    Sink = 0;
#endif
  goto *Labels[(int)*Code++];
Skip:
  Sum += Step(1);
  goto *Labels[(int)*Code++];
Stop:
  return Sum;
}

#define TIMES4(Text) Text Text Text Text
static int fold(int (*Combine)(int), int N) {
  TIMES4(TIMES4(TIMES4(if (N & 1) N += Combine(N) % 5; else N /= 2 + Sink;)))
  return N;
}
static int next(int N) { return N + 1; }

int main(void) {
  char Code[100] = {0}, Copy[100];
  for (int N = 0; N != 99; ++N)
    Code[N] = (char)(N % 5 == 0);
  Code[99] = 2;
  for (int N = 0;; ++N) {
    memcpy(Copy, Code, 4 + Sink);
    if (interpret(Code) + other(Copy[N % 4]) == N || N == 300)
      exit(fold(twice, N) + fold(next, N) < 0);
  }
}
