// Training passes no argument. With one, all that never ran does run.
#include <cstdio>
#include <stdexcept>
#include <unwind.h>

static volatile int Sink;

namespace {
struct Noisy {
  ~Noisy() {
    if (Sink < 0)
      std::printf("destroyed at %d\n", Sink);
  }
};
} // namespace

static _Unwind_Reason_Code countFrame(_Unwind_Context * /*Frame*/, void *Sum) {
  ++*static_cast<int *>(Sum);
  return _URC_NO_REASON;
}

extern "C" __attribute__((noinline)) inline void check(int N) {
  if (N < 0) {
    Sink = N;
    int Frames = 0;
    _Unwind_Backtrace(countFrame, &Frames);
    std::printf("%d frames\n", Frames);
    throw std::range_error("negative");
  }
  Sink = N;
}

extern "C" __attribute__((noinline)) int guarded(int N) {
  try {
    Noisy Guard;
    check(N);
  } catch (const std::range_error &Error) {
    std::printf("caught %s\n", Error.what());
    return 1;
  }
  return 0;
}

// One landing pad runs in training, and the other does not.
extern "C" __attribute__((noinline)) int mixed(int N) {
  try {
    if (N % 100 == 0)
      throw 1;
  } catch (int) {
    return 2;
  }
  try {
    check(N);
  } catch (const std::range_error &Error) {
    std::printf("caught %s too, for %d\n", Error.what(), N);
  }
  return 0;
}

// The assembler must be able to subtract these labels.
extern "C" __attribute__((noinline)) int relative(int N) {
  static const int Offsets[] = {
      0, int(static_cast<char *>(&&Rare) - static_cast<char *>(&&Usual))};
  goto *(static_cast<char *>(&&Usual) + Offsets[N < 0]);
Usual:
  return N;
Rare:
  std::printf("rare %d %d %d\n", N, N * 3, Sink);
  return 0;
}

int main(int Argc, char ** /*Argv*/) {
  long Sum = 0;
  for (int N = 1 - Argc; N != 1000; ++N) {
    Sum += guarded(N);
    Sum += mixed(N);
    Sum += relative(N);
  }
  std::printf("%ld\n", Sum);
}
