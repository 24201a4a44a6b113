/* Writes 100,000 numbers in order, and reads every sixteenth. The argument says
   how it ends. */

#include <flowkeep/Trace.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { Size = 100000 };
static _Alignas(4096) volatile int Numbers[Size];

__attribute__((noinline)) static void fill(void) {
#pragma clang loop unroll(disable)
  for (int I = 0; I != Size; ++I)
    Numbers[I] = I;
}

__attribute__((noinline)) static int sample(void) {
  int Sum = 0;
#pragma clang loop unroll(disable)
  for (int I = 0; I != Size; I += 16)
    Sum += Numbers[I];
  return Sum;
}

int main(int Argc, char **Argv) {
  const char *How = Argc > 1 ? Argv[1] : "";
  fill();
  if (strcmp(How, "kill") == 0)
    (void)raise(SIGKILL);
  if (strcmp(How, "close") == 0)
    for (int Descriptor = 3; Descriptor != 1000; ++Descriptor)
      dup2(STDOUT_FILENO, Descriptor);
  flowkeep_trace_start();
  printf("%d\n", sample());
  flowkeep_trace_stop();
  sample();
}
