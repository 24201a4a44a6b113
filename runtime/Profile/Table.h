/* The hash table that counts paths and values. It takes no lock, so threads and
   signal handlers cannot break it, and an entry never moves: a full segment
   stays as it is, and counting goes on in a larger one. */

#ifndef FLOWKEEP_RUNTIME_PROFILE_TABLE_H
#define FLOWKEEP_RUNTIME_PROFILE_TABLE_H

#include "Format/ProfileFormat.h"

struct FlowKeepSegment {
  struct FlowKeepSegment *Older;
  uint32_t Shift;
  uint32_t Room;
  /* A key is stored inverted by FLOWKEEP_KEY_MASK, so that zero is a free slot.
   */
  struct FlowKeepEntry Slots[];
};

#define FLOWKEEP_KEY_MASK 0x6a09e667f3bcc908U

struct FlowKeepTable {
  struct FlowKeepSegment *Newest;
  /* What found no slot. */
  uint64_t Lost;
};

static inline uint64_t flowkeepSlots(const struct FlowKeepSegment *Segment) {
  return (uint64_t)1 << (64 - Segment->Shift);
}

#endif
