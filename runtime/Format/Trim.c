#include "Format/Trim.h"
#include "Format/Descriptor.h"
#include <errno.h>

typedef struct FlowKeepBuffer Buffer;

/* Sizes, as multiples of that of LLVM's profile. The index takes up to one
   more. Contexts keep their least share even if the rest is over the limit. */
enum { LimitFactor = 9, ContextFactor = 2 };
/* By default, only a function with more paths than these, or a site with more
   values, loses any. LLVM's own profile keeps no more values. */
enum { DefaultPaths = 4096, DefaultValues = 255 };

/* Returns the first record after R, or the very first, or null. */
static const Record *following(const Buffer *Sum, const Record *R) {
  const size_t At = R ? (size_t)((const char *)R - Sum->Bytes) + sizeOf(R)
                      : sizeof(struct FlowKeepFileHeader);
  return At < Sum->Size ? (const Record *)(Sum->Bytes + At) : NULL;
}

static int isContext(const Record *R) {
  return R->Kind == FlowKeepContextRecord && R->DescriptorWords &&
         R->DescriptorWords <= 1 + FlowKeepContextDepth &&
         !(R->Flags & FlowKeepSparse);
}

static uint64_t saturatedSum(uint64_t A, uint64_t B) {
  return A + B < A ? UINT64_MAX : A + B;
}

/* Makes an entry for each beginning of a context: its hash, and the heat of all
   the contexts that begin so. */
static int measureBeginnings(const Buffer *Sum, Buffer *Heats) {
  Buffer Counts = {0};
  int Error = 0;
  for (const Record *R = NULL; !Error && (R = following(Sum, R));) {
    if (!isContext(R))
      continue;
    Counts.Size = 0;
    Error = __flowkeep_unpack(R, &Counts);
    uint64_t Heat = 0;
    for (size_t I = 0; I != Counts.Size / sizeof(Entry); ++I)
      Heat = saturatedSum(Heat, ((const Entry *)Counts.Bytes)[I].Count);
    for (uint64_t Words = 2; Words <= R->DescriptorWords; ++Words)
      if (!__flowkeep_append(Heats,
                             &(Entry){flowkeepHash(R + 1, Words, 0), Heat},
                             sizeof(Entry)))
        Error = ENOMEM;
  }
  __flowkeep_free(&Counts);
  if (Error || !sortBuffer(Heats, byKey))
    return Error ? Error : ENOMEM;
  Entry *All = (Entry *)Heats->Bytes;
  size_t Distinct = 0;
  for (size_t I = 0; I != Heats->Size / sizeof *All; ++I)
    if (Distinct && All[Distinct - 1].Key == All[I].Key)
      All[Distinct - 1].Count =
          saturatedSum(All[Distinct - 1].Count, All[I].Count);
    else
      All[Distinct++] = All[I];
  Heats->Size = Distinct * sizeof *All;
  return 0;
}

static uint64_t heatOf(const Buffer *Heats, const Record *R, uint64_t Words) {
  const Entry *Found =
      findEntry((const Entry *)Heats->Bytes, Heats->Size / sizeof(Entry),
                flowkeepHash(R + 1, Words, 0));
  return Found ? Found->Count : 0;
}

/* Returns how many entries of a sparse record stay. */
static uint64_t numKept(const Record *R, struct FlowKeepTrim How) {
  const uint64_t Size = R->DataWords / 4;
  const Entry *ByCount = (const Entry *)(dataOf(R) + 1) + Size;
  uint64_t Kept = R->Kind == FlowKeepPathRecord ? How.NumPaths : How.NumValues;
  if (Kept >= Size ||
      (R->Kind != FlowKeepPathRecord && R->Kind != FlowKeepValueRecord))
    return Size;
  struct Cursor In = cursorFor(R);
  readOwner(&In);
  if (R->Kind == FlowKeepPathRecord && readGivesEdges(&In))
    return Size;
  while (Kept != Size && ByCount[Kept].Count >= How.MinHeat)
    ++Kept;
  return Kept;
}

static int addTrimmed(Buffer *Image, const Record *R, struct FlowKeepTrim How,
                      const Buffer *Heats) {
  const int IsSparse = (R->Flags & FlowKeepSparse) != 0;
  Record Header = *R;
  while (isContext(R) && Header.DescriptorWords > 1 &&
         heatOf(Heats, R, Header.DescriptorWords) < How.MinHeat)
    --Header.DescriptorWords;
  if (IsSparse)
    Header.DataWords = 1 + (4 * numKept(R, How));
  uint64_t *Data = __flowkeep_add_record(Image, Header, R + 1);
  if (!Data)
    return ENOMEM;
  if (IsSparse) {
    *Data = *dataOf(R);
    memcpy(Data + 1, dataOf(R) + 1 + (R->DataWords / 2),
           Header.DataWords / 4 * sizeof(Entry));
  } else {
    memcpy(Data, dataOf(R), 8 * R->DataWords);
  }
  return 0;
}

static int trimWith(const Buffer *Sum, struct FlowKeepTrim How,
                    const Buffer *Heats, Buffer *Result) {
  Buffer Image = {0};
  int Error = 0;
  for (const Record *R = NULL; !Error && (R = following(Sum, R));)
    Error = addTrimmed(&Image, R, How, Heats);
  if (!Error)
    Error = __flowkeep_combine(Result, Image.Bytes, Image.Size, 1);
  __flowkeep_free(&Image);
  return Error;
}

int __flowkeep_trim(const Buffer *Sum, struct FlowKeepTrim How,
                    Buffer *Result) {
  Buffer Heats = {0};
  int Error = measureBeginnings(Sum, &Heats);
  if (!Error)
    Error = trimWith(Sum, How, &Heats, Result);
  __flowkeep_free(&Heats);
  return Error;
}

/* A little less than LLVM's profile takes. That has each function once, with a
   counter for each select and each edge that closes a cycle. */
static size_t sizeOfStockProfile(const Buffer *Sum) {
  enum { FileBytes = 500, FunctionBytes = 64 };
  Buffer Sizes = {0};
  for (const Record *R = NULL; (R = following(Sum, R));) {
    struct Cursor In = cursorFor(R);
    for (uint64_t Left = R->Kind == FlowKeepEdgeRecord ? readModuleStart(&In)
                                                       : 0;
         Left && !In.IsFaulty; --Left) {
      const struct Function F = readFunction(&In);
      const uint64_t Arcs = 1 + F.CFG.NumEdges + F.CFG.NumSelects;
      const Entry Own = {
          F.NameKey + (F.IsLocal ? (uintptr_t)R : 0),
          FunctionBytes + F.NameSize +
              (8 * (Arcs > F.CFG.NumBlocks ? Arcs - F.CFG.NumBlocks : 1))};
      __flowkeep_append(&Sizes, &Own, sizeof Own);
    }
  }
  sortBuffer(&Sizes, byKey);
  const Entry *All = (const Entry *)Sizes.Bytes;
  size_t Total = FileBytes;
  for (size_t I = 0; I != Sizes.Size / sizeof *All; ++I)
    Total += I && All[I - 1].Key == All[I].Key ? 0 : All[I].Count;
  __flowkeep_free(&Sizes);
  return Total;
}

/* What can go, by the heat below which it does. */
struct Candidates {
  Buffer Items;
  size_t Bytes;
};

static int listCandidates(const Buffer *Sum, const Buffer *Heats,
                          struct Candidates *All) {
  const struct FlowKeepTrim Most = {UINT64_MAX, DefaultPaths, DefaultValues};
  int Fits = 1;
  for (const Record *R = NULL; (R = following(Sum, R));) {
    if (isContext(R) && R->DescriptorWords > 1) {
      const Entry Own = {heatOf(Heats, R, R->DescriptorWords), sizeOf(R)};
      Fits &= __flowkeep_append(&All->Items, &Own, sizeof Own);
      All->Bytes += Own.Count;
    }
    const uint64_t Size = R->Flags & FlowKeepSparse ? R->DataWords / 4 : 0;
    for (uint64_t I = Size ? numKept(R, Most) : 0; I != Size; ++I) {
      const Entry Own = {((const Entry *)(dataOf(R) + 1))[Size + I].Count,
                         2 * sizeof(Entry)};
      Fits &= __flowkeep_append(&All->Items, &Own, sizeof Own);
      All->Bytes += Own.Count;
    }
  }
  return Fits && sortBuffer(&All->Items, byKey) ? 0 : ENOMEM;
}

int __flowkeep_trim_to_default(Buffer *Sum) {
  int HasContexts = 0;
  for (const Record *R = NULL; !HasContexts && (R = following(Sum, R));)
    HasContexts = isContext(R);
  const size_t Stock = HasContexts ? sizeOfStockProfile(Sum) : Sum->Size;
  if (Sum->Size <= LimitFactor * Stock)
    return 0;
  Buffer Heats = {0};
  struct Candidates All = {0};
  int Error = measureBeginnings(Sum, &Heats);
  if (!Error)
    Error = listCandidates(Sum, &Heats, &All);
  const size_t Least = Sum->Size - All.Bytes + (ContextFactor * Stock);
  const size_t Limit =
      Least > LimitFactor * Stock ? Least : LimitFactor * Stock;
  struct FlowKeepTrim How = {0, DefaultPaths, DefaultValues};
  const Entry *Next = (const Entry *)All.Items.Bytes;
  for (size_t Left = All.Items.Size / sizeof *Next, Size = Sum->Size;
       Left && Size + (Stock / 4) > Limit; Size -= Next++->Count, --Left)
    How.MinHeat = saturatedSum(Next->Key, 1);
  /* Contexts that are cut short make new ones, so one round may not be enough.
   */
  for (int IsLast = 0; !Error && !IsLast && Sum->Size > Limit;
       How.MinHeat = saturatedSum(How.MinHeat, 1 + (How.MinHeat / 2))) {
    Buffer Result = {0};
    IsLast = How.MinHeat == UINT64_MAX;
    Error = trimWith(Sum, How, &Heats, &Result);
    if (!Error) {
      __flowkeep_free(Sum);
      *Sum = Result;
    }
  }
  __flowkeep_free(&Heats);
  __flowkeep_free(&All.Items);
  return Error;
}
