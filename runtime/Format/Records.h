/* What the code that adds profiles up shares with the code that indexes them:
   the parts of a record in memory, and a sort that needs no malloc. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_RECORDS_H
#define FLOWKEEP_RUNTIME_FORMAT_RECORDS_H

#include "Format/Buffer.h"
#include "Format/ProfileFormat.h"
#include <string.h>

typedef struct FlowKeepRecordHeader Record;
typedef struct FlowKeepEntry Entry;

/* Without its checksums. */
static inline uint64_t wordsOf(const Record *R) {
  return (sizeof *R / 8) + R->DescriptorWords + R->DataWords;
}
static inline size_t sizeOf(const Record *R) {
  return 8 * (wordsOf(R) + flowkeepPages(wordsOf(R)));
}
static inline const uint64_t *dataOf(const Record *R) {
  return (const uint64_t *)(R + 1) + R->DescriptorWords;
}

/* Of a record that is not sparse. */
static inline uint64_t numCountersOf(const Record *R) {
  return (R->Flags & FlowKeepPacked) && R->DataWords ? *dataOf(R)
                                                     : R->DataWords;
}

static inline void writeChecksums(Record *R) {
  for (uint64_t Page = 0; Page != flowkeepPages(wordsOf(R)); ++Page)
    ((uint64_t *)R)[wordsOf(R) + Page] = flowkeepChecksum(R, wordsOf(R), Page);
}

static inline struct FlowKeepFileHeader headerFor(uint64_t Version,
                                                  size_t Size) {
  struct FlowKeepFileHeader Header = {{0}, Version, Size};
  memcpy(Header.Magic, FLOWKEEP_PROFILE_MAGIC, sizeof Header.Magic);
  return Header;
}

/* A stable merge sort. Spare has room for Size entries. */
static inline void sort(Entry *Items, Entry *Spare, size_t Size,
                        int (*Precedes)(Entry, Entry)) {
  for (size_t Run = 1; Run < Size; Run *= 2)
    for (size_t Start = 0; Start + Run < Size; Start += 2 * Run) {
      Entry *To = Items + Start;
      Entry *Right = To + Run;
      Entry *End = Start + (2 * Run) < Size ? Right + Run : Items + Size;
      if (!Precedes(*Right, Right[-1]))
        continue;
      memcpy(Spare, To, Run * sizeof *To);
      for (Entry *Left = Spare; Left != Spare + Run;)
        *To++ = Right != End && Precedes(*Right, *Left) ? *Right++ : *Left++;
    }
}

/* Returns whether there was room. */
static inline int sortBuffer(struct FlowKeepBuffer *List,
                             int (*Precedes)(Entry, Entry)) {
  const size_t Bytes = List->Size;
  if (Bytes <= sizeof(Entry))
    return 1;
  Entry *Spare = __flowkeep_grow(List, Bytes);
  if (!Spare)
    return 0;
  sort((Entry *)List->Bytes, Spare, Bytes / sizeof(Entry), Precedes);
  memset(Spare, 0, Bytes);
  List->Size = Bytes;
  return 1;
}

/* In entries that are sorted by key. Returns null if there is none. */
static inline const Entry *findEntry(const Entry *All, size_t Size,
                                     uint64_t Key) {
  size_t Low = 0;
  for (size_t High = Size; Low != High;) {
    const size_t Middle = Low + ((High - Low) / 2);
    if (All[Middle].Key < Key)
      Low = Middle + 1;
    else
      High = Middle;
  }
  return Low != Size && All[Low].Key == Key ? &All[Low] : NULL;
}

static inline int byKey(Entry A, Entry B) { return A.Key < B.Key; }
static inline int byCount(Entry A, Entry B) { return A.Count > B.Count; }

#endif
