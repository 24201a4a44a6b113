#include "Format/Index.h"
#include "Format/Descriptor.h"
#include <errno.h>

typedef struct FlowKeepIndexEntry Place;

struct Builder {
  /* Each Place is followed by a word. That is the hash of its shape if it is a
     copy of an inline function that never ran, and otherwise zero. */
  struct FlowKeepBuffer Places;
  /* An Entry for each Place: its key, and where it lies. */
  struct FlowKeepBuffer Keys;
  /* An Entry for each counter above zero. */
  struct FlowKeepBuffer Counts;
  /* The kind of record whose counters are summarised. */
  uint32_t Summarised;
  uint64_t NumFunctions;
  uint64_t NumCounters;
  int Error;
};

static void append(struct Builder *B, struct FlowKeepBuffer *To,
                   const void *Item, size_t Size) {
  if (!__flowkeep_append(To, Item, Size))
    B->Error = ENOMEM;
}

static void addPlace(struct Builder *B, Place New, uint64_t IdleShape) {
  append(B, &B->Keys, &(Entry){New.Key, B->Places.Size}, sizeof(Entry));
  append(B, &B->Places, &New, sizeof New);
  append(B, &B->Places, &IdleShape, sizeof IdleShape);
}

static void addCount(struct Builder *B, uint64_t Count) {
  ++B->NumCounters;
  if (Count)
    append(B, &B->Counts, &(Entry){0, Count}, sizeof(Entry));
}

static void indexModule(struct Builder *B, const Record *R, uint64_t Offset) {
  struct Cursor In = cursorFor(R);
  uint64_t NumFunctions = readModuleStart(&In);
  uint64_t First = 0;
  In.IsFaulty |= In.Size > UINT32_MAX || R->DataWords > UINT32_MAX;
  for (; NumFunctions && !In.IsFaulty; --NumFunctions) {
    uint32_t Start = (uint32_t)In.At;
    const struct Function F = readFunction(&In);
    const struct Shape S = F.CFG;
    const uint64_t NumCounted = F.NumCounted;
    int IsIdleCopy = !F.IsLocal;
    uint64_t Left = R->DataWords - First;
    In.IsFaulty |= NumCounted > Left || S.NumSelects > (Left - NumCounted) / 2;
    if (In.IsFaulty)
      break;
    for (uint64_t I = First; I != First + NumCounted; ++I) {
      IsIdleCopy &= !dataOf(R)[I];
      if (R->Kind == B->Summarised)
        addCount(B, dataOf(R)[I]);
    }
    B->NumFunctions += R->Kind == B->Summarised;
    addPlace(
        B,
        (Place){F.NameKey, Offset, 1, Start, (uint32_t)In.At, (uint32_t)First},
        IsIdleCopy && NumCounted ? S.Hash + R->Kind : 0);
    First += NumCounted + (2 * S.NumSelects);
  }
  if (In.IsFaulty || First != R->DataWords)
    B->Error = EILSEQ;
}

/* Of a record whose descriptor starts with a function. */
static void indexEvidence(struct Builder *B, const Record *R, uint64_t Offset) {
  struct Cursor In = cursorFor(R);
  addPlace(B, (Place){readOwner(&In), Offset, 1, 0, 0, 0}, 0);
  const Entry *Entries = (const Entry *)(dataOf(R) + 1);
  uint64_t NumEntries = R->Flags & FlowKeepSparse ? R->DataWords / 4 : 0;
  if (R->Kind == FlowKeepPathRecord) {
    if (readGivesEdges(&In))
      for (uint64_t I = 0; I != NumEntries; ++I)
        addCount(B, Entries[I].Count);
  } else if (R->Kind == FlowKeepValueRecord) {
    readNumber(&In);
    /* One entry says that a function was called through a pointer. */
    if (readNumber(&In) == 0)
      for (uint64_t I = 0; I != NumEntries; ++I)
        addPlace(
            B, (Place){Entries[I].Key | FLOWKEEP_TARGET_BIT, 0, 0, 0, 0, 0}, 1);
  }
  if (In.IsFaulty)
    B->Error = EILSEQ;
}

/* Neighbours with one key share an entry. Last is where that lies, plus one. */
static void extendRun(struct Builder *B, size_t *Last, uint64_t Key,
                      uint64_t Offset) {
  Place *Run = *Last ? (Place *)(B->Places.Bytes + *Last - 1) : NULL;
  if (Run && Run->Key == Key) {
    ++Run->NumRecords;
    return;
  }
  *Last = B->Places.Size + 1;
  addPlace(B, (Place){Key, Offset, 1, 0, 0, 0}, 0);
}

static void indexRecords(struct Builder *B, const char *Records, size_t Size) {
  size_t OfKind = 0;
  size_t OfContext = 0;
  for (size_t At = 0; At != Size && !B->Error;
       At += sizeOf((const Record *)(Records + At))) {
    const Record *R = (const Record *)(Records + At);
    extendRun(B, &OfKind, R->Kind, At);
    if (R->Kind == FlowKeepContextRecord && R->DescriptorWords) {
      extendRun(B, &OfContext, *(const uint64_t *)(R + 1), At);
      continue;
    }
    OfContext = 0;
    if (R->Kind == FlowKeepEdgeRecord || R->Kind == FlowKeepLateRecord) {
      /* Records are sorted by kind, so late ones count only if alone. */
      B->Summarised = B->Summarised ? B->Summarised : R->Kind;
      indexModule(B, R, At);
    } else if (R->Kind == FlowKeepPathRecord ||
               R->Kind == FlowKeepValueRecord ||
               R->Kind == FlowKeepRootRecord) {
      indexEvidence(B, R, At);
    } else if (R->Kind == FlowKeepBuildRecord) {
      struct Cursor In = cursorFor(R);
      for (int Keys = 0; Keys != 2; ++Keys)
        addPlace(B, (Place){readNameKey(&In), At, 1, 0, 0, 0}, 0);
    }
  }
}

/* Returns the number of entries. */
static size_t sortEntries(struct Builder *B, struct FlowKeepBuffer *List,
                          int (*Precedes)(Entry, Entry)) {
  if (sortBuffer(List, Precedes))
    return List->Size / sizeof(Entry);
  B->Error = ENOMEM;
  return 0;
}

static void writeHistogram(struct Builder *B, struct FlowKeepBuffer *Index) {
  size_t Size = sortEntries(B, &B->Counts, byCount);
  const Entry *Counts = (const Entry *)B->Counts.Bytes;
  for (size_t First = 0, End = 1; First != Size; ++End)
    if (End == Size || Counts[End].Count != Counts[First].Count) {
      append(B, Index, &(Entry){Counts[First].Count, End - First},
             sizeof(Entry));
      First = End;
    }
}

/* Of idle copies that follow each other with one shape, the first is enough. */
static void writePlaces(struct Builder *B, struct FlowKeepBuffer *Index) {
  size_t Size = sortEntries(B, &B->Keys, byKey);
  Entry LastIdle = {0, 0};
  for (size_t I = 0; I != Size; ++I) {
    const Entry *Next = (const Entry *)B->Keys.Bytes + I;
    const Place *Own = (const Place *)(B->Places.Bytes + Next->Count);
    uint64_t IdleShape = *(const uint64_t *)(Own + 1);
    if (IdleShape && LastIdle.Key == Own->Key && LastIdle.Count == IdleShape)
      continue;
    if (IdleShape)
      LastIdle = (Entry){Own->Key, IdleShape};
    append(B, Index, Own, sizeof *Own);
  }
}

int __flowkeep_make_index(struct FlowKeepBuffer *Index, const char *Records,
                          size_t Size) {
  struct Builder B = {0};
  indexRecords(&B, Records, Size);
  Record Header = {FlowKeepIndexRecord, 0, 0, 0};
  append(&B, Index, &Header, sizeof Header);
  append(&B, Index, &(Entry){B.NumFunctions, B.NumCounters}, sizeof(Entry));
  if (!B.Error)
    writeHistogram(&B, Index);
  Header.DescriptorWords = (Index->Size - sizeof Header) / 8;
  if (!B.Error)
    writePlaces(&B, Index);
  Header.DataWords = (Index->Size / 8) - wordsOf(&Header);
  if (!B.Error && !__flowkeep_grow(Index, sizeOf(&Header) - Index->Size))
    B.Error = ENOMEM;
  if (!B.Error) {
    *(Record *)Index->Bytes = Header;
    writeChecksums((Record *)Index->Bytes);
  }
  __flowkeep_free(&B.Places);
  __flowkeep_free(&B.Keys);
  __flowkeep_free(&B.Counts);
  return B.Error;
}

int __flowkeep_add_index(struct FlowKeepBuffer *Sum) {
  const size_t Start = sizeof(struct FlowKeepFileHeader);
  const size_t Size = Sum->Size - Start;
  struct FlowKeepBuffer Index = {0};
  int Error = __flowkeep_make_index(&Index, Sum->Bytes + Start, Size);
  if (!Error && !__flowkeep_grow(Sum, Index.Size))
    Error = ENOMEM;
  if (!Error) {
    memmove(Sum->Bytes + Start + Index.Size, Sum->Bytes + Start, Size);
    memcpy(Sum->Bytes + Start, Index.Bytes, Index.Size);
    *(struct FlowKeepFileHeader *)Sum->Bytes =
        headerFor(FlowKeepProfileVersion, Sum->Size);
  }
  __flowkeep_free(&Index);
  return Error;
}
