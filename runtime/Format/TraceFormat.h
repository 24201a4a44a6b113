/* What traced code hands to the runtime, and the layout of a .fktrace file. The
   passes, the runtime and the reader share this header. docs/formats.md
   describes the format.

   One probe stands for a group of neighbouring accesses. It writes a header
   that names the group, and the few words that their addresses follow from. The
   rest is in the function's table of sites. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_TRACEFORMAT_H
#define FLOWKEEP_RUNTIME_FORMAT_TRACEFORMAT_H

#include "Format/Checksum.h"
#include "flowkeep/Trace.h"
#include <stddef.h>

#define FLOWKEEP_TRACE_MAGIC "\377FKTRACE"
#define FLOWKEEP_TABLE_SECTION "flowkeep_tables_v1"

enum {
  FlowKeepTraceVersion = 1,
  /* A buffer is aligned to twice this, so the cursor has this bit when the
     buffer is full. */
  FlowKeepBufferBytes = 1 << 18,
  FlowKeepMaxChunkBytes = 1 << 26,
  /* A group's header has, from the lowest bit: the number of words after it,
     its place in the table, and the table's key. The key's top bit is set. A
     probe writes the lower half first and the upper half last, so a group that
     a signal has interrupted can be told, and skipped. */
  FlowKeepCountBits = 4,
  FlowKeepPlaceBits = 16,
  FlowKeepKeyShift = FlowKeepCountBits + FlowKeepPlaceBits,
  FlowKeepMaxWords = (1 << FlowKeepCountBits) - 1
};

static inline unsigned flowkeepCountOf(uint64_t Header) {
  return Header & FlowKeepMaxWords;
}
static inline unsigned flowkeepPlaceOf(uint64_t Header) {
  return (uint16_t)(Header >> FlowKeepCountBits);
}

/* Followed by its sites, in order, and then by strings. Each group takes one
   place for its header and one for each word. */
struct FlowKeepSiteTable {
  uint64_t Key;
  /* With all that follows, padded to whole words. */
  uint32_t Bytes;
  uint32_t NumSites;
  uint32_t NumPlaces;
  /* A string is an offset from the start of the table. */
  uint32_t Function;
};

struct FlowKeepSite {
  int32_t Offset;
  uint32_t Size;
  uint32_t Instruction;
  uint32_t Position;
  uint32_t File;
  uint32_t Line;
  /* Its group's. */
  uint16_t Place;
  uint8_t NumWords;
  uint8_t Kind;
  uint8_t IsWrite;
  /* Words of the group, counted from 1, or 0 for none. The address is Base plus
     Offset. Length stands in for Size, or for a string it is how often the
     group repeats. The access happened if Condition has the bit. */
  uint8_t Base;
  uint8_t Length;
  uint8_t Value;
  uint8_t Condition;
  uint8_t ConditionBit;
  uint8_t Unused[6];
};

struct FlowKeepTraceHeader {
  char Magic[8];
  uint64_t Version;
};

/* Readers skip kinds that they do not know. */
enum {
  FlowKeepTableChunk = 1,
  FlowKeepGroupChunk = 2,
  FlowKeepEndChunk = 3,
  FlowKeepWriterChunk = 4
};

/* Followed by its contents, in whole words. */
struct FlowKeepChunk {
  uint16_t Kind;
  uint16_t Unused;
  uint32_t Thread;
  uint32_t Bytes;
  /* Of the contents. */
  uint32_t Checksum;
  /* Of the two words above and the chunk's offset in the file. It tells a
     damaged size from a file that was cut short. */
  uint64_t OwnChecksum;
};

/* It comes first in a regular file, and is all zeros once that is finished. */
struct FlowKeepTraceWriter {
  uint64_t Process;
  /* When that started, in clock ticks since the system did. */
  uint64_t Start;
};

struct FlowKeepTraceEnd {
  uint64_t ReachedLimit;
  /* Groups that had no table, or that the program jumped out of. */
  uint64_t LostGroups;
};

static inline const struct FlowKeepSite *
flowkeepSitesOf(const struct FlowKeepSiteTable *Table) {
  return (const struct FlowKeepSite *)(Table + 1);
}

/* A group as it ran. */
struct FlowKeepGroup {
  const struct FlowKeepSiteTable *Table;
  /* The number of the table's first site, and the index of the group's. */
  uint32_t FirstNumber;
  uint32_t First;
  uint32_t Thread;
  /* From the header on. */
  const uint64_t *Words;
};

/* Visits the accesses of Group, for as long as Visit returns true. */
static inline int flowkeepExpand(const struct FlowKeepGroup *Group,
                                 int (*Visit)(const struct FlowKeepAccess *,
                                              const void *),
                                 const void *Context) {
  const char *Strings = (const char *)Group->Table;
  const struct FlowKeepSite *All = flowkeepSitesOf(Group->Table);
  const struct FlowKeepSite *First = All + Group->First;
  const uint64_t *Words = Group->Words;
  const int Repeats = First->Kind == FlowKeepString;
  for (uint64_t Step = 0; Step != (Repeats ? Words[First->Length] : 1); ++Step)
    for (const struct FlowKeepSite *S = First;
         S != All + Group->Table->NumSites && S->Place == First->Place; ++S) {
      const int IsSized = S->Length && !Repeats;
      if ((S->Condition && !(Words[S->Condition] >> S->ConditionBit & 1)) ||
          (IsSized && !Words[S->Length]))
        continue;
      const struct FlowKeepAccess Access = {
          S->Base ? Words[S->Base] + (uint64_t)S->Offset + (Step * S->Size) : 0,
          IsSized ? Words[S->Length] : S->Size,
          S->Value ? Words + S->Value : NULL, // NOLINT(modernize-use-nullptr)
          Strings + Group->Table->Function,
          Strings + S->Instruction,
          S->Position,
          S->Line,
          Strings + S->File,
          Group->FirstNumber + (uint32_t)(S - All),
          Group->Thread,
          S->Kind,
          S->IsWrite};
      if (!Visit(&Access, Context))
        return 0;
    }
  return 1;
}

#endif
