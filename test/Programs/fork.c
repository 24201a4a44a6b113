// What ran before the fork is counted once, and both processes add to one file.
// RUN: %recount %s %t simplifycfg-pu | FileCheck %s

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

// CHECK: function work: 13 calls
int work(int N) { return N; }

// CHECK: function main: 1 calls
// CHECK: (gained 4)
int main(void) {
  for (int N = 0; N != 5; ++N)
    work(N);
  for (int N = 0; N != 4; ++N)
    if (fork() == 0)
      return work(0) + work(0);
  while (wait(NULL) > 0)
    ;
  return 0;
}
