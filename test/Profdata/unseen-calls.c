// The training run calls some functions more or less often than the source
// does.
// RUN: %from-clang opt %s %t -O2 | FileCheck %s

#include <stddef.h>
#include <string.h>

volatile int Sink;

// LLVM's runtime calls it too.
// CHECK: function strlen: ~
__attribute__((noinline)) size_t strlen(const char *Text) {
  const volatile char *End = Text;
  while (*End)
    ++End;
  return End - Text;
}

// Its call is hoisted out of the loop.
// CHECK: function cube: ~
__attribute__((const, noinline)) int cube(int Value) {
  return Value * Value * Value;
}

// CHECK: function main: 1 calls
int main(int Count, char **Words) {
  for (int Round = 0; Round != 30; ++Round)
    Sink = cube(Count);
  Sink = (int)strlen(Words[0]);
  return 0;
}
