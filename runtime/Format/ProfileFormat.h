/* The layout of a .fkprof file. The runtime and the reader share this header.
   docs/formats.md describes the format. */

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
  /* How a module was built, and where LLVM would count in it. */
  FlowKeepBuildRecord = 8,
  /* The instructions of a module's blocks, and their source lines. */
  FlowKeepSourceRecord = 9,
  FlowKeepNumKinds = 10
};

enum {
  /* Some function may have been cut off where no call is, or updates may have
     been lost. */
  FlowKeepInexact = 1,
  /* The data is a total, then entries by key, then the same by falling count.
     What the entries leave of the total could not be told apart. */
  FlowKeepSparse = 2,
  /* The data is the number of counters, and then in ULEB128 each that is not
     zero, after the number of zeros before it. */
  FlowKeepPacked = 4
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

enum { FlowKeepContextDepth = 6, FlowKeepMaxSlots = 1 << 20 };

/* The key of a function has this bit, which no address has. */
#define FLOWKEEP_TARGET_BIT ((uint64_t)1 << 63)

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
