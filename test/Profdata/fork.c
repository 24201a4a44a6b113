// Each process writes the counts from before the fork, so they are doubled.
// RUN: %from-clang opt %s %t -O2 | FileCheck %s
// CHECK: function before: ~2 calls

#include <sys/wait.h>
#include <unistd.h>

volatile int Sink;

__attribute__((noinline)) void before(void) { ++Sink; }

int main(void) {
  before();
  if (fork())
    wait(0);
  return 0;
}
