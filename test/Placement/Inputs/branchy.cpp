// Landing pads, a jump table, asm goto, and a short tail worth copying.
#include <cstdio>
#include <stdexcept>

static volatile int Sink;

__attribute__((noinline)) static void refuse(int N) {
  if (N % 1000 == 999)
    throw std::range_error("too far");
}

extern "C" __attribute__((noinline)) int sort(int N) {
  try {
    refuse(N);
  } catch (const std::range_error &) {
    return -1;
  }
  switch (N % 7) {
  case 0:
    Sink = 10;
    break;
  case 1:
    Sink = Sink + 2;
    break;
  case 2:
    Sink = Sink * 3;
    break;
  case 3:
    Sink = Sink ^ N;
    break;
  case 5:
    Sink = Sink / 2;
    break;
  default:
    break;
  }
  asm goto("" : : : : Skipped);
  if (N > 1000000)
    std::puts("never");
  Sink = Sink & 0xffff;
Skipped:
  return Sink;
}

int main() {
  long Sum = 0;
  for (int N = 0; N != 100000; ++N) {
    if (N % 5 < 2)
      Sum += sort(N);
    else
      Sink = N;
    Sum += sort(N + 1);
  }
  std::printf("%ld\n", Sum);
}
