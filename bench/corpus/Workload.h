/* What the drivers share: each makes its input from the word on its command
   line, `train` or `test`, and prints a digest of its results. */

#ifndef FLOWKEEP_BENCH_CORPUS_WORKLOAD_H
#define FLOWKEEP_BENCH_CORPUS_WORKLOAD_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t RandomState;
static uint64_t Digest = 0xcbf29ce484222325U;

/* Seeds the generator, and returns whether this is the training input. */
static inline int startWorkload(int Argc, char **Argv) {
  int Training = Argc == 2 && strcmp(Argv[1], "train") == 0;
  if (!Training && (Argc != 2 || strcmp(Argv[1], "test") != 0)) {
    (void)fputs("usage: PROGRAM train|test\n", stderr);
    exit(2);
  }
  RandomState = Training ? 1 : 2;
  return Training;
}

static inline unsigned randomBelow(unsigned Limit) {
  RandomState = (RandomState * 6364136223846793005U) + 1442695040888963407U;
  return (unsigned)(RandomState >> 33) % Limit;
}

static inline void digest(const void *Data, size_t Size) {
  const unsigned char *Bytes = (const unsigned char *)Data;
  /* Every eighth byte or so: the driver must not be the hot spot. */
  size_t Step = Size > 64 ? 7 : 1;
  for (size_t I = 0; I < Size; I += Step)
    Digest = (Digest ^ Bytes[I]) * 0x100000001b3U;
  Digest += Size;
}

static inline int finishWorkload(void) {
  return printf("%016llx\n", (unsigned long long)Digest) < 0;
}

#endif
