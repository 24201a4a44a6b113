#include "Trace/Pack.h"
#include <string.h>

/* The sign goes into the lowest bit. Returns how many bytes were kept. */
__attribute__((always_inline)) static inline unsigned put(char **To,
                                                          uint64_t Change) {
  const uint64_t Folded = (Change << 1) ^ (uint64_t)((int64_t)Change >> 63);
  const unsigned Bytes = (71U - (Folded ? __builtin_clzll(Folded) : 64)) / 8;
  memcpy(*To, &Folded, sizeof Folded);
  *To += Bytes;
  return Bytes;
}

__attribute__((always_inline)) static inline char *
putAll(const uint64_t *Changes, size_t Pairs, char *Lengths) {
  char *To = Lengths + Pairs;
  for (size_t I = 0; I != Pairs; ++I) {
    const unsigned First = put(&To, Changes[2 * I]);
    Lengths[I] = (char)(First | put(&To, Changes[(2 * I) + 1]) << 4);
  }
  return To;
}

#ifdef __x86_64__
#include <cpuid.h>

/* The instruction that every x86 has for this is slow on some. */
__attribute__((target("lzcnt"))) static char *
putAllQuickly(const uint64_t *Changes, size_t Pairs, char *Lengths) {
  return putAll(Changes, Pairs, Lengths);
}

static int canBeQuick(void) {
  static int Answer = -1;
  unsigned A = 0, B = 0, C = 0, D = 0;
  if (Answer < 0)
    Answer = __get_cpuid(0x80000001, &A, &B, &C, &D) && (C & bit_LZCNT);
  return Answer;
}
#endif

size_t __flowkeep_pack(uint64_t *Changes, size_t Count, char *Chunk) {
  const uint64_t Word = Count;
  const size_t Pairs = (Count + 1) / 2;
  char *Lengths = (char *)memcpy(Chunk, &Word, sizeof Word) + sizeof Word;
  Changes[Count] = 0;
  char *End =
#ifdef __x86_64__
      canBeQuick() ? putAllQuickly(Changes, Pairs, Lengths) :
#endif
                   putAll(Changes, Pairs, Lengths);
  memset(End, 0, 8);
  return (size_t)(End - Chunk + 7) & ~(size_t)7;
}
