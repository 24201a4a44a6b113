// Processes fork, dump, end and are killed at random moments, while the profile
// is read. Each call is counted once.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: flowkeep cc --generate -O2 %s -o app && %python %S/Inputs/chaos.py 1
// RUN: flowkeep cc --generate=all -O2 %s -o app && %python %S/Inputs/chaos.py 2

#include <fcntl.h>
#include <flowkeep/Runtime.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile int Sink;

void tick(void) { ++Sink; }
static void (*volatile Tick)(void) = tick;

// The file `tally` has the number of calls that have begun, and that have
// ended.
int main(int Argc, char **Argv) {
  long *Tally = mmap(NULL, 2 * sizeof *Tally, PROT_READ | PROT_WRITE,
                     MAP_SHARED, open("tally", O_RDWR), 0);
  srandom(strtol(Argv[Argc - 1], NULL, 10));
  for (int Forks = 3;;) {
    for (long Left = random() % 2000; Left; --Left) {
      __atomic_fetch_add(&Tally[0], 1, __ATOMIC_SEQ_CST);
      Tick();
      __atomic_fetch_add(&Tally[1], 1, __ATOMIC_SEQ_CST);
    }
    switch (random() % 64) {
    case 0:
      return 0;
    case 1:
      _exit(0);
    case 2:
      return execlp("true", "true", NULL);
    case 3 ... 10:
      if (Forks-- > 0 && !fork())
        srandom(random());
      break;
    default:
      flowkeep_dump();
    }
  }
}
