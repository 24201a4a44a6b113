#include <stdio.h>

static int twice(int N) { return putchar('t') + (2 * N); }
static int halve(int N) { return putchar('h') + (N / 2); }
int (*volatile Steps[])(int) = {twice, halve};

int weigh(const int *Items, int Size, int Heavy) {
  int Sum = 0;
  for (int I = 0; I < Size; ++I) {
    if (Heavy)
      Sum += putchar('w');
    Sum += Items[I];
  }
  return Size % 5 ? Sum : Steps[Size % 45 == 0](Sum);
}
