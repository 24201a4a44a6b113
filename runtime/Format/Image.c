#include "Format/Image.h"
#include "Format/Descriptor.h"
#include <errno.h>

static int startImage(struct FlowKeepBuffer *Image) {
  return Image->Size ||
         __flowkeep_grow(Image, sizeof(struct FlowKeepFileHeader));
}

uint64_t *__flowkeep_add_record(struct FlowKeepBuffer *Image, Record Header,
                                const void *Descriptor) {
  Record *R =
      startImage(Image) ? __flowkeep_grow(Image, sizeOf(&Header)) : NULL;
  if (!R)
    return NULL;
  *R = Header;
  memcpy(R + 1, Descriptor, 8 * Header.DescriptorWords);
  return (uint64_t *)dataOf(R);
}

static unsigned char *writeNumber(unsigned char *To, uint64_t Number) {
  for (; Number > 127; Number >>= 7)
    *To++ = (unsigned char)(Number | 128);
  *To++ = (unsigned char)Number;
  return To;
}

int __flowkeep_add_packed(struct FlowKeepBuffer *Image, Record Header,
                          const void *Descriptor, uint64_t Size,
                          const struct FlowKeepBuffer *Entries) {
  /* An entry has two numbers, and neither takes over ten bytes. */
  enum { MaxEntryWords = 3 };
  const size_t NumEntries = Entries->Size / sizeof(Entry);
  Header.Flags |= FlowKeepPacked;
  Header.DataWords = 1 + (MaxEntryWords * NumEntries);
  uint64_t *Data = __flowkeep_add_record(Image, Header, Descriptor);
  if (!Data)
    return 0;
  *Data = Size;
  unsigned char *End = (unsigned char *)(Data + 1);
  uint64_t Next = 0;
  for (size_t I = 0; I != NumEntries; ++I) {
    const Entry Own = ((const Entry *)Entries->Bytes)[I];
    End = writeNumber(writeNumber(End, Own.Key - Next), Own.Count);
    Next = Own.Key + 1;
  }
  Record *R = (Record *)(Data - Header.DescriptorWords) - 1;
  R->DataWords = ((size_t)(End - (unsigned char *)Data) + 7) / 8;
  Image->Size = (size_t)((char *)R - Image->Bytes) + sizeOf(R);
  return 1;
}

int __flowkeep_unpack(const Record *R, struct FlowKeepBuffer *Entries) {
  const uint64_t Size = numCountersOf(R);
  int Fits = 1;
  if (!(R->Flags & FlowKeepPacked)) {
    for (uint64_t I = 0; I != Size; ++I)
      Fits &=
          !dataOf(R)[I] ||
          __flowkeep_append(Entries, &(Entry){I, dataOf(R)[I]}, sizeof(Entry));
    return Fits ? 0 : ENOMEM;
  }
  struct Cursor In = {(const unsigned char *)dataOf(R), 8, 8 * R->DataWords,
                      !R->DataWords};
  /* A count of zero is padding. */
  for (uint64_t Next = 0; Fits && !In.IsFaulty && In.Size - In.At > 1;) {
    const uint64_t Zeros = readNumber(&In);
    const Entry Own = {Next + Zeros, readNumber(&In)};
    if (!Own.Count)
      break;
    In.IsFaulty |= Zeros >= Size - Next;
    Fits = In.IsFaulty || __flowkeep_append(Entries, &Own, sizeof Own);
    Next = Own.Key + 1;
  }
  if (In.IsFaulty)
    return EILSEQ;
  return Fits ? 0 : ENOMEM;
}

int __flowkeep_is_sound(const char *Bytes, size_t Size) {
  struct FlowKeepFileHeader Expected = headerFor(FlowKeepProfileVersion, Size);
  struct FlowKeepFileHeader Older = headerFor(FlowKeepUnindexedVersion, Size);
  if (Size < sizeof Expected ||
      (memcmp(Bytes, &Expected, sizeof Expected) != 0 &&
       memcmp(Bytes, &Older, sizeof Older) != 0))
    return 0;
  for (size_t At = sizeof Expected; At != Size;) {
    const Record *R = (const Record *)(Bytes + At);
    if (Size - At < sizeof *R || R->DescriptorWords > Size ||
        R->DataWords > Size || sizeOf(R) > Size - At ||
        ((R->Flags & FlowKeepSparse) && R->DataWords % 4 != 1))
      return 0;
    for (uint64_t Page = 0; Page != flowkeepPages(wordsOf(R)); ++Page)
      if (dataOf(R)[R->DataWords + Page] !=
          flowkeepChecksum(R, wordsOf(R), Page))
        return 0;
    At += sizeOf(R);
  }
  return 1;
}

/* A part is an entry that holds the address of a record, and its weight. */
static const Record *recordOf(Entry Part) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return (const Record *)(uintptr_t)Part.Key;
}

static int isSparse(const Record *R) {
  return (R->Flags & FlowKeepSparse) != 0;
}

/* Records add up if neither precedes the other. */
static int byDescriptor(Entry A, Entry B) {
  const Record *X = recordOf(A);
  const Record *Y = recordOf(B);
  uint64_t XSize = X->Flags & FlowKeepSparse ? UINT64_MAX : numCountersOf(X);
  uint64_t YSize = Y->Flags & FlowKeepSparse ? UINT64_MAX : numCountersOf(Y);
  if (X->Kind != Y->Kind)
    return X->Kind < Y->Kind;
  if (X->DescriptorWords != Y->DescriptorWords)
    return X->DescriptorWords < Y->DescriptorWords;
  if (XSize != YSize)
    return XSize < YSize;
  if (isSparse(X) != isSparse(Y))
    return isSparse(Y);
  return memcmp(X + 1, Y + 1, 8 * X->DescriptorWords) < 0;
}

static int addTo(uint64_t *Total, uint64_t Count, uint64_t Weight) {
  return __builtin_mul_overflow(Count, Weight, &Count) ||
         __builtin_add_overflow(*Total, Count, Total);
}

static int sumDense(uint64_t *Data, const Entry *Parts, size_t NumParts) {
  for (const Entry *Part = Parts; Part != Parts + NumParts; ++Part)
    for (uint64_t I = 0; I != recordOf(*Part)->DataWords; ++I)
      if (addTo(&Data[I], dataOf(recordOf(*Part))[I], Part->Count))
        return EOVERFLOW;
  return 0;
}

/* Sorts entries, and adds up those with one key. There is room for as many
   again. Returns how many are left, or SIZE_MAX if a sum does not fit. */
static size_t addUpEntries(Entry *All, size_t Size) {
  sort(All, All + Size, Size, byKey);
  size_t Distinct = 0;
  for (size_t I = 0; I != Size; ++I)
    if (!Distinct || All[Distinct - 1].Key != All[I].Key)
      All[Distinct++] = All[I];
    else if (addTo(&All[Distinct - 1].Count, All[I].Count, 1))
      return SIZE_MAX;
  return Distinct;
}

static int sumPacked(struct FlowKeepBuffer *Image, Record Header,
                     const Entry *Parts, size_t NumParts,
                     struct FlowKeepBuffer *Entries) {
  Entries->Size = 0;
  for (const Entry *Part = Parts; Part != Parts + NumParts; ++Part) {
    size_t At = Entries->Size;
    const int Error = __flowkeep_unpack(recordOf(*Part), Entries);
    if (Error)
      return Error;
    for (; At != Entries->Size; At += sizeof(Entry)) {
      uint64_t *Count = &((Entry *)(Entries->Bytes + At))->Count;
      if (__builtin_mul_overflow(*Count, Part->Count, Count))
        return EOVERFLOW;
    }
  }
  const size_t Size = Entries->Size / sizeof(Entry);
  if (!__flowkeep_grow(Entries, Entries->Size))
    return ENOMEM;
  const size_t Distinct = addUpEntries((Entry *)Entries->Bytes, Size);
  if (Distinct == SIZE_MAX)
    return EOVERFLOW;
  Entries->Size = Distinct * sizeof(Entry);
  const size_t Start = Image->Size;
  if (!__flowkeep_add_packed(Image, Header, recordOf(*Parts) + 1,
                             numCountersOf(recordOf(*Parts)), Entries))
    return ENOMEM;
  writeChecksums((Record *)(Image->Bytes + Start));
  return 0;
}

/* Data has room for both orders of every part's entries, and half as many again
   to sort in. Sets Words to what is used. */
static int sumSparse(uint64_t *Data, const Entry *Parts, size_t NumParts,
                     uint64_t *Words) {
  Entry *All = (Entry *)(Data + 1);
  size_t Size = 0;
  for (const Entry *Part = Parts; Part != Parts + NumParts; ++Part) {
    const uint64_t *From = dataOf(recordOf(*Part));
    if (addTo(Data, *From, Part->Count))
      return EOVERFLOW;
    for (uint64_t I = 0; I != recordOf(*Part)->DataWords / 4; ++I) {
      Entry Next = ((const Entry *)(From + 1))[I];
      if (__builtin_mul_overflow(Next.Count, Part->Count, &Next.Count))
        return EOVERFLOW;
      if (Next.Count)
        All[Size++] = Next;
    }
  }
  const size_t Distinct = addUpEntries(All, Size);
  if (Distinct == SIZE_MAX)
    return EOVERFLOW;
  memcpy(All + Distinct, All, Distinct * sizeof *All);
  sort(All + Distinct, All + (2 * Distinct), Distinct, byCount);
  *Words = 1 + (4 * Distinct);
  return 0;
}

static int sumGroup(struct FlowKeepBuffer *Image, const Entry *Parts,
                    size_t NumParts, struct FlowKeepBuffer *Scratch) {
  Record Header = *recordOf(*Parts);
  int IsSparse = (Header.Flags & FlowKeepSparse) != 0;
  uint64_t NumEntries = 0;
  for (const Entry *Part = Parts; Part != Parts + NumParts; ++Part) {
    Header.Flags |= recordOf(*Part)->Flags;
    NumEntries += recordOf(*Part)->DataWords / 4;
  }
  if (!IsSparse &&
      ((Header.Flags & FlowKeepPacked) || Header.Kind == FlowKeepRootRecord ||
       Header.Kind == FlowKeepContextRecord))
    return sumPacked(Image, Header, Parts, NumParts, Scratch);
  if (IsSparse)
    Header.DataWords = 1 + (6 * NumEntries);
  size_t Start = Image->Size;
  uint64_t *Data = __flowkeep_add_record(Image, Header, recordOf(*Parts) + 1);
  if (!Data)
    return ENOMEM;
  Record *R = (Record *)(Image->Bytes + Start);
  int Error = IsSparse ? sumSparse(Data, Parts, NumParts, &R->DataWords)
                       : sumDense(Data, Parts, NumParts);
  writeChecksums(R);
  /* The next record expects zeros. */
  size_t End = Start + sizeOf(R);
  memset(Image->Bytes + End, 0, Image->Size - End);
  Image->Size = End;
  return Error;
}

static int listParts(struct FlowKeepBuffer *Parts, const char *Bytes,
                     size_t Size, uint64_t Weight) {
  for (size_t At = sizeof(struct FlowKeepFileHeader); At < Size;
       At += sizeOf((const Record *)(Bytes + At))) {
    if (((const Record *)(Bytes + At))->Kind == FlowKeepIndexRecord)
      continue;
    Entry *Part = __flowkeep_grow(Parts, sizeof *Part);
    if (!Part)
      return 0;
    *Part = (Entry){(uintptr_t)(Bytes + At), Weight};
  }
  return 1;
}

int __flowkeep_combine(struct FlowKeepBuffer *Sum, const char *Bytes,
                       size_t Size, uint64_t Weight) {
  struct FlowKeepBuffer List = {0};
  struct FlowKeepBuffer Result = {0};
  struct FlowKeepBuffer Scratch = {0};
  int Error = ENOMEM;
  if (listParts(&List, Sum->Bytes, Sum->Size, 1) &&
      listParts(&List, Bytes, Size, Weight) &&
      __flowkeep_grow(&List, List.Size) && startImage(&Result)) {
    Entry *Parts = (Entry *)List.Bytes;
    size_t NumParts = List.Size / sizeof *Parts / 2;
    __flowkeep_expect(&Result, Sum->Size > Size ? Sum->Size : Size);
    sort(Parts, Parts + NumParts, NumParts, byDescriptor);
    Error = 0;
    for (size_t First = 0, End = 1; First != NumParts && !Error; ++End)
      if (End == NumParts || byDescriptor(Parts[First], Parts[End])) {
        Error = sumGroup(&Result, Parts + First, End - First, &Scratch);
        First = End;
      }
    *(struct FlowKeepFileHeader *)Result.Bytes =
        headerFor(FlowKeepUnindexedVersion, Result.Size);
  }
  __flowkeep_free(&List);
  __flowkeep_free(&Scratch);
  __flowkeep_free(Error ? &Result : Sum);
  if (!Error)
    *Sum = Result;
  return Error;
}

void __flowkeep_mark_inexact(struct FlowKeepBuffer *Image) {
  for (size_t At = sizeof(struct FlowKeepFileHeader); At < Image->Size;
       At += sizeOf((const Record *)(Image->Bytes + At)))
    ((Record *)(Image->Bytes + At))->Flags |= FlowKeepInexact;
}

int __flowkeep_finish_sum(struct FlowKeepSum *Sum) {
  if (Sum->Total.Size && !Sum->Waiting.Size)
    return 0;
  int Error =
      __flowkeep_combine(&Sum->Total, Sum->Waiting.Bytes, Sum->Waiting.Size, 1);
  __flowkeep_free(&Sum->Waiting);
  return Error;
}

int __flowkeep_add_to_sum(struct FlowKeepSum *Sum, const char *Bytes,
                          size_t Size) {
  const size_t Start = sizeof(struct FlowKeepFileHeader);
  if (Size <= Start)
    return 0;
  if (!Sum->Waiting.Size && Size >= Sum->Total.Size / 2)
    return __flowkeep_combine(&Sum->Total, Bytes, Size, 1);
  if (!startImage(&Sum->Waiting) ||
      !__flowkeep_append(&Sum->Waiting, Bytes + Start, Size - Start))
    return ENOMEM;
  return Sum->Waiting.Size < Sum->Total.Size ? 0 : __flowkeep_finish_sum(Sum);
}

void __flowkeep_free_sum(struct FlowKeepSum *Sum) {
  __flowkeep_free(&Sum->Total);
  __flowkeep_free(&Sum->Waiting);
}
