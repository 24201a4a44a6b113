/* The layout of a .fkprof file, and of what instrumented code hands to the
   runtime. The runtime and the reader share this header. docs/formats.md
   describes the format. */

#ifndef FLOWKEEP_RUNTIME_PROFILEFORMAT_H
#define FLOWKEEP_RUNTIME_PROFILEFORMAT_H

#include <stddef.h>
#include <stdint.h>

#define FLOWKEEP_PROFILE_MAGIC "\377FKPROF\n"
#define FLOWKEEP_REGISTER_NAME "__flowkeep_register_v1"

enum {
  FlowKeepProfileVersion = 1,
  FlowKeepMagicSize = 8,
  /* Record kinds. Readers skip, and the runtime keeps, kinds they do not know.
   */
  FlowKeepEdgeRecord = 1,
  /* Record flags: threads may have raced on the counters. */
  FlowKeepMayHaveRaced = 1
};

/* All fields are little-endian. */
struct FlowKeepFileHeader {
  char Magic[FlowKeepMagicSize];
  uint64_t Version;
  uint64_t FileSize;
  uint64_t Checksum; /* Of all that follows the header. */
};

/* Followed by the descriptor and then the counters, both in 64-bit words. */
struct FlowKeepRecordHeader {
  uint32_t Kind;
  uint32_t Flags;
  uint32_t DescriptorWords;
  uint32_t NumCounters;
};

/* One instrumented module, in memory. */
struct FlowKeepUnit {
  struct FlowKeepUnit *Next;
  const void *Descriptor;
  uint64_t *Counters;
  struct FlowKeepRecordHeader Header;
};

/* Each step is one-to-one, so a change to any single word changes the result.
 */
static inline uint64_t flowkeepChecksum(const void *Data, size_t NumWords) {
  uint64_t Hash = 0x9e3779b97f4a7c15U;
  for (size_t I = 0; I != NumWords; ++I) {
    uint64_t Word = 0;
    __builtin_memcpy(&Word, (const char *)Data + (8 * I), 8);
    Hash = (Hash ^ Word) * 0x9fb21c651e98df25U;
    Hash ^= Hash >> 29;
  }
  return Hash;
}

#endif
