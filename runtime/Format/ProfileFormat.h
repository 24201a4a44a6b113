/* The layout of a .fkprof file, and of what instrumented code hands to the
   runtime. The runtime and the reader share this header. docs/formats.md
   describes the format. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_PROFILEFORMAT_H
#define FLOWKEEP_RUNTIME_FORMAT_PROFILEFORMAT_H

#include "Format/Checksum.h"
#include <stddef.h>

#define FLOWKEEP_PROFILE_MAGIC "\377FKPROF\n"

enum {
  FlowKeepProfileVersion = 2,
  /* It has the same records, but for the index. */
  FlowKeepUnindexedVersion = 1,
  FlowKeepMagicSize = 8,
  /* Each page of a record has a checksum, so a part can be read alone. */
  FlowKeepPageWords = 512
};

/* Readers skip kinds that they do not know, and merging keeps them. */
enum {
  /* It comes first, and is made anew whenever the file is written. */
  FlowKeepIndexRecord = 0,
  FlowKeepEdgeRecord = 1,
  FlowKeepPathRecord = 2,
  FlowKeepValueRecord = 3,
  FlowKeepTargetRecord = 4,
  /* As an edge record, but of the optimised code. */
  FlowKeepLateRecord = 5,
  /* A function's counts and trips: with no context, and with one. */
  FlowKeepRootRecord = 6,
  FlowKeepContextRecord = 7,
  FlowKeepNumKinds = 8
};

enum {
  /* Threads may have raced on the counters. */
  FlowKeepMayHaveRaced = 1,
  /* The data is a total, then entries by key, then the same by falling count.
     What the entries leave of the total could not be told apart. */
  FlowKeepSparse = 2
};

/* All fields are little-endian. */
struct FlowKeepFileHeader {
  char Magic[FlowKeepMagicSize];
  uint64_t Version;
  uint64_t FileSize;
};

/* Followed by the descriptor, the data and the checksums, in 64-bit words. */
struct FlowKeepRecordHeader {
  uint32_t Kind;
  uint32_t Flags;
  uint64_t DescriptorWords;
  uint64_t DataWords;
};

struct FlowKeepEntry {
  uint64_t Key;
  uint64_t Count;
};

/* Where the records with a key lie. */
struct FlowKeepIndexEntry {
  uint64_t Key;
  /* In bytes, from the end of the index. */
  uint64_t Offset;
  /* They follow each other. */
  uint32_t NumRecords;
  /* For one function in the record of a module: its bytes of the descriptor,
     and its first counter. Otherwise zero. */
  uint32_t DescriptorStart;
  uint32_t DescriptorEnd;
  uint32_t FirstCounter;
};

/* How a running program holds the data of a record. */
enum {
  FlowKeepCounters,     /* Size words, as in the file. */
  FlowKeepArray,        /* Size counts, whose keys are their indices. */
  FlowKeepTable,        /* A hash table, in FlowKeepTableWords. */
  FlowKeepAddressTable, /* The same, with the addresses of functions as keys. */
  FlowKeepNodes         /* A root node, with Size counters. */
};
enum { FlowKeepTableWords = 2 };

/* Offsets are in words. */
struct FlowKeepSource {
  uint64_t Kind;
  uint64_t Storage;
  uint64_t DescriptorOffset;
  uint64_t DescriptorWords;
  uint64_t DataOffset;
  uint64_t Size;
  /* Of nodes. Their first counters are also added to the edge record's. */
  uint64_t NumSlots;
  uint64_t NumEdgeCounters;
  uint64_t EdgeOffset;
};

enum { FlowKeepContextDepth = 6, FlowKeepMaxSlots = 1 << 20 };

/* What a function counts in, for one chain of calls. It is followed by a slot
   for each of its own calls, with the node that the callee last used, and then
   by its counters. */
struct FlowKeepNode {
  /* It takes increments that are not wanted. */
  uint64_t Unused;
  /* The function's node for no calls, which heads a list of all its others. */
  struct FlowKeepNode *Root;
  struct FlowKeepNode *Next;
  struct FlowKeepNode *InBucket;
  /* Innermost first: a caller's key plus the number of its slot, or zero. */
  uint64_t Calls[FlowKeepContextDepth];
  /* The function's, a multiple of FlowKeepMaxSlots, plus one. */
  uint64_t Key;
};

/* A table of paths ignores this number. */
#define FLOWKEEP_NO_PATH UINT64_MAX

/* The key of a function has this bit, which no address has. */
#define FLOWKEEP_TARGET_BIT ((uint64_t)1 << 63)

struct FlowKeepTarget {
  const void *Address;
  uint64_t Key;
};

/* One instrumented module, in memory. */
struct FlowKeepUnit {
  struct FlowKeepUnit *Next;
  const uint64_t *Descriptors;
  uint64_t *Data;
  const struct FlowKeepSource *Sources;
  const struct FlowKeepTarget *Targets;
  uint64_t NumSources;
  uint64_t NumTargets;
  uint64_t IsAtomic;
};

static inline uint64_t flowkeepPages(uint64_t Words) {
  return (Words + FlowKeepPageWords - 1) / FlowKeepPageWords;
}

/* FNV-1a, with the top bits set to 01, which no other key of the index has. */
static inline uint64_t flowkeepNameKey(const unsigned char *Name, size_t Size) {
  uint64_t Hash = 0xcbf29ce484222325U;
  for (size_t I = 0; I != Size; ++I)
    Hash = (Hash ^ Name[I]) * 0x100000001b3U;
  return Hash >> 2 | (uint64_t)1 << 62;
}

/* Of one page of a record that has Words before its checksums. */
static inline uint64_t flowkeepChecksum(const void *Record, uint64_t Words,
                                        uint64_t Page) {
  uint64_t Start = Page * FlowKeepPageWords, Left = Words - Start;
  return flowkeepHash(
      (const char *)Record + (8 * Start),
      Left < FlowKeepPageWords ? Left : (uint64_t)FlowKeepPageWords, Page);
}

#endif
