/* What the runtime needs to know of the descriptors in a profile. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_DESCRIPTOR_H
#define FLOWKEEP_RUNTIME_FORMAT_DESCRIPTOR_H

#include "Format/Records.h"

/* Reads numbers and strings. After a fault every read gives zero. */
struct Cursor {
  const unsigned char *Bytes;
  uint64_t At;
  uint64_t Size;
  int IsFaulty;
};

static inline struct Cursor cursorFor(const Record *R) {
  return (struct Cursor){(const unsigned char *)(R + 1), 0,
                         8 * R->DescriptorWords, 0};
}

static inline uint64_t readNumber(struct Cursor *In) {
  uint64_t Number = 0;
  for (unsigned Shift = 0; !In->IsFaulty && In->At != In->Size && Shift < 64;
       Shift += 7) {
    unsigned char Byte = In->Bytes[In->At++];
    Number |= (uint64_t)(Byte & 127) << Shift;
    if (Byte < 128)
      return Number;
  }
  In->IsFaulty = 1;
  return 0;
}

static inline uint64_t sumNumbers(struct Cursor *In, uint64_t HowMany) {
  uint64_t Sum = 0;
  for (; HowMany && !In->IsFaulty; --HowMany)
    Sum += readNumber(In);
  return Sum;
}

/* Returns its length. */
static inline uint64_t skipText(struct Cursor *In) {
  uint64_t Length = readNumber(In);
  In->IsFaulty |= Length > In->Size - In->At;
  Length = In->IsFaulty ? 0 : Length;
  In->At += Length;
  return Length;
}

static inline uint64_t readNameKey(struct Cursor *In) {
  uint64_t Length = skipText(In);
  return flowkeepNameKey(In->Bytes + In->At - Length, Length);
}

struct Shape {
  uint64_t NumSelects;
  uint64_t NumBlocks;
  /* With the exits. */
  uint64_t NumEdges;
  /* Of all but the signatures. */
  uint64_t Hash;
};

static inline struct Shape readShape(struct Cursor *In) {
  uint64_t Start = In->At;
  struct Shape S = {0};
  readNumber(In);
  S.NumSelects = (uint32_t)readNumber(In);
  S.NumBlocks = readNumber(In);
  for (uint64_t Left = S.NumBlocks; Left && !In->IsFaulty; --Left) {
    uint64_t Word = readNumber(In);
    S.NumEdges += (Word / 2) + (Word % 2);
    sumNumbers(In, Word / 2);
  }
  S.Hash = flowkeepNameKey(In->Bytes + Start, In->At - Start);
  skipText(In);
  for (uint64_t Left = S.NumBlocks; Left && !In->IsFaulty; --Left) {
    skipText(In);
    sumNumbers(In, 4);
  }
  return S;
}

/* A function in the record of a module. */
struct Function {
  uint64_t NameKey;
  uint64_t NameSize;
  int IsLocal;
  struct Shape CFG;
  uint64_t NumCounted;
};

/* Returns the number of functions that follow. */
static inline uint64_t readModuleStart(struct Cursor *In) {
  skipText(In);
  readNumber(In);
  return readNumber(In);
}

static inline struct Function readFunction(struct Cursor *In) {
  struct Function F = {.NameSize = In->At};
  F.NameKey = readNameKey(In);
  F.NameSize = In->At - F.NameSize;
  F.IsLocal = readNumber(In) != 0;
  F.CFG = readShape(In);
  const uint64_t NumLeaks = sumNumbers(In, F.CFG.NumBlocks);
  F.NumCounted = sumNumbers(In, 1 + F.CFG.NumEdges + NumLeaks);
  return F;
}

/* Reads the function that a record of evidence starts with. Returns the key of
   its name. */
static inline uint64_t readOwner(struct Cursor *In) {
  const uint64_t Key = readNameKey(In);
  if (readNumber(In)) {
    skipText(In);
    readNumber(In);
  }
  return Key;
}

/* Reads the rest of a path record's. Returns whether the paths stand for the
   function's counters. */
static inline int readGivesEdges(struct Cursor *In) {
  sumNumbers(In, readShape(In).NumBlocks);
  return readNumber(In) != 0;
}

#endif
