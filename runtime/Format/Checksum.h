/* The checksum of both file formats. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_CHECKSUM_H
#define FLOWKEEP_RUNTIME_FORMAT_CHECKSUM_H

#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "FlowKeep's formats need a little-endian target"
#endif

/* Each step is one-to-one, so a change to any single word changes the result.
 */
static inline uint64_t flowkeepMix(uint64_t Hash, const void *Start,
                                   uint64_t Index) {
  uint64_t Word = 0;
  __builtin_memcpy(&Word, (const char *)Start + (8 * Index), 8);
  Hash = (Hash ^ Word) * 0x9fb21c651e98df25U;
  return Hash ^ Hash >> 29;
}

static inline uint64_t flowkeepHash(const void *Start, uint64_t Words,
                                    uint64_t Seed) {
  uint64_t Hash = 0x9e3779b97f4a7c15U + Seed;
  for (uint64_t I = 0; I != Words; ++I)
    Hash = flowkeepMix(Hash, Start, I);
  return Hash;
}

/* For long data: four hashes take the words in turn, and run side by side. */
static inline uint64_t flowkeepWideHash(const void *Start, uint64_t Words) {
  uint64_t Lanes[4] = {1, 2, 3, 4};
  for (uint64_t I = 0; I + 4 <= Words; I += 4)
    for (unsigned Lane = 0; Lane != 4; ++Lane)
      Lanes[Lane] = flowkeepMix(Lanes[Lane], Start, I + Lane);
  return flowkeepHash((const char *)Start + (32 * (Words / 4)), Words % 4,
                      flowkeepHash(Lanes, 4, 0));
}

#endif
