/* A cache simulator that takes a program's accesses, with no file between:

     flowkeep cc --trace=machine -O2 app.c cache.c -o app && ./app

   It models 32 KiB in eight ways, and drops the least recently used line. */

#include <flowkeep/Trace.h>
#include <stdio.h>

enum { LineBytes = 64, NumSets = 64, NumWays = 8 };

/* Each set has its most recent line first. */
static uint64_t Sets[NumSets][NumWays];
static unsigned long long NumAccesses, NumMisses;

static int touch(uint64_t Line) {
  uint64_t *Set = Sets[Line % NumSets];
  uint64_t Moved = Line;
  for (int Way = 0; Way != NumWays; ++Way) {
    const uint64_t Here = Set[Way];
    Set[Way] = Moved;
    if (Here == Line)
      return 1;
    Moved = Here;
  }
  return 0;
}

void flowkeep_trace_handler(const struct FlowKeepAccess *Access) {
  if (Access->Kind == FlowKeepUnrecorded)
    return;
  ++NumAccesses;
  for (uint64_t Line = Access->Address / LineBytes;
       Line * LineBytes < Access->Address + Access->Size; ++Line)
    NumMisses += !touch(Line);
}

__attribute__((destructor)) static void report(void) {
  flowkeep_trace_stop();
  (void)fprintf(stderr, "%llu accesses, %llu misses\n", NumAccesses, NumMisses);
}
