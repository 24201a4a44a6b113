// A function stays where its inline assembly needs it.
// REQUIRES: x86-64
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc -O2 --generate %s -o counted && ./counted
// RUN: flowkeep cc -O2 --use=counted.fkprof %s -o app && ./app cold
// RUN: llvm-nm app > symbols && grep -F plain.cold symbols
// RUN: not grep -e lastFrame.cold -e backToText.cold symbols

#include <stdio.h>

static volatile int Sink;

#define COLD_PART(Cold)                                                        \
  if (Cold)                                                                    \
  printf("%d %d %d %d %d %d\n", Sink, Sink, Sink, Sink, Sink, Sink)

__attribute__((noinline)) static void plain(int Cold) {
  ++Sink;
  COLD_PART(Cold);
}

__attribute__((noinline)) static void backToText(int Cold) {
  __asm__ volatile(".section .rodata\n.byte 1\n.text");
  COLD_PART(Cold);
}

__attribute__((noinline)) static void lastFrame(int Cold) {
  __asm__ volatile(".cfi_undefined rip");
  COLD_PART(Cold);
}

int main(int Argc, char **Argv) {
  (void)Argv;
  // LLVM itself gives a hot or an unlikely function another section.
  for (int Turn = 0; Turn < 1000000; ++Turn) {
    plain(Argc > 1 && !Turn);
    if (Turn % 1000 == 0) {
      backToText(Argc > 1 && !Turn);
      lastFrame(Argc > 1 && !Turn);
    }
    if (Turn % 50000 == 0)
      ++Sink;
  }
  return 0;
}
