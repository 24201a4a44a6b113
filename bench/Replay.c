/* Checks a path profile against a full trace of blocks, as the program runs. It
   knows nothing of path numbers: it only cuts the trace wherever one of the
   given paths ends, and counts the pieces.

   The file that REPLAY names has, for each path, its function, count and
   length, its blocks, and then the block that the next path starts at, or -1.
   The result replaces it: the number of faults, and each instruction's count.
 */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PathSlots = 1 << 20, MaxInstructions = 1 << 22 };

static struct Path {
  uint64_t Hash;
  int64_t Unseen;
} Paths[PathSlots];
static uint64_t Instructions[MaxInstructions];
static uint64_t NumInstructions;
static uint64_t NumStrays;

static uint64_t mix(uint64_t Hash, int64_t Word) {
  Hash = (Hash + (uint64_t)Word + 2) * 0xd6e8feb86659fd93U;
  return Hash ^ (Hash >> 32);
}

/* The slot of the path that is State so far, and that Next would end. */
static struct Path *find(uint64_t State, int64_t Next, int Claims) {
  uint64_t Hash = mix(~State, Next);
  uint64_t At = Hash % PathSlots;
  while (Paths[At].Hash && Paths[At].Hash != Hash)
    At = (At + 1) % PathSlots;
  if (Claims)
    Paths[At].Hash = Hash;
  return Paths[At].Hash ? &Paths[At] : NULL;
}

void replayStart(uint64_t *State, int64_t Function, int64_t Block) {
  *State = mix(mix(0, Function), Block);
}

void replayBlock(uint64_t *State, int64_t Function, int64_t Block) {
  struct Path *Ended = find(*State, Block, 0);
  if (!Ended) {
    *State = mix(*State, Block);
    return;
  }
  --Ended->Unseen;
  replayStart(State, Function, Block);
}

void replayEnd(const uint64_t *State, int64_t Function, int64_t Block) {
  (void)Function, (void)Block;
  struct Path *Ended = find(*State, -1, 0);
  if (Ended)
    --Ended->Unseen;
  else
    ++NumStrays;
}

void replayInstruction(uint64_t Index) {
  ++Instructions[Index];
  if (Index >= NumInstructions)
    NumInstructions = Index + 1;
}

static int64_t readNumber(FILE *File) {
  char Word[32];
  return fscanf(File, "%31s", Word) == 1 ? strtoll(Word, NULL, 10) : -1;
}

__attribute__((constructor(101))) static void readPaths(void) {
  FILE *File = fopen(getenv("REPLAY"), "r");
  if (!File)
    abort();
  for (int64_t Function = 0; (Function = readNumber(File)) >= 0;) {
    int64_t Count = readNumber(File);
    uint64_t State = mix(0, Function);
    for (int64_t Left = readNumber(File); Left > 0; --Left)
      State = mix(State, readNumber(File));
    find(State, readNumber(File), 1)->Unseen += Count;
  }
  (void)fclose(File);
}

__attribute__((destructor(101))) static void writeResult(void) {
  FILE *File = fopen(getenv("REPLAY"), "w");
  if (!File)
    abort();
  uint64_t NumFaults = NumStrays;
  for (int At = 0; At != PathSlots; ++At)
    NumFaults += Paths[At].Unseen != 0;
  (void)fprintf(File, "%llu\n", (unsigned long long)NumFaults);
  for (uint64_t Index = 0; Index != NumInstructions; ++Index)
    (void)fprintf(File, "%llu\n", (unsigned long long)Instructions[Index]);
  (void)fclose(File);
}
