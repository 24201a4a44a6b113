#include "Format/Counters.h"
#include "Format/Image.h"
#include "Format/Records.h"
#include <errno.h>

typedef struct FlowKeepReading Reading;
typedef struct FlowKeepSource Source;
typedef struct FlowKeepNode Node;

enum { NodeWords = sizeof(Node) / 8 };

/* What is known while one unit is read. */
struct Walk {
  Reading *Of;
  const struct FlowKeepUnit *Unit;
  /* The source of the edge record, and where its data lies in the image. */
  const Source *Edges;
  size_t EdgesAt;
  /* Of the record that is being gathered. */
  struct FlowKeepBuffer Entries;
  uint64_t Total;
};

static void appendEntry(Reading *R, struct FlowKeepBuffer *To, Entry New) {
  Entry *Room = __flowkeep_grow(To, sizeof New);
  if (Room)
    *Room = New;
  else
    R->Error = ENOMEM;
}

static uint64_t take(Reading *R, const uint64_t *Word) {
  uint64_t Count = __atomic_load_n(Word, __ATOMIC_RELAXED);
  if (Count && R->Journal)
    appendEntry(R, R->Journal, (Entry){(uintptr_t)Word, Count});
  return Count;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
void __flowkeep_subtract(uint64_t *Word, uint64_t Count) {
  uint64_t Old = __atomic_load_n(Word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(Word, &Old, Old > Count ? Old - Count : 0,
                                      0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    ;
}

uint64_t __flowkeep_target_key(const Entry *Targets, size_t Size,
                               uint64_t Address) {
  const Entry *Found = findEntry(Targets, Size, Address);
  return Found ? Found->Count : Address;
}

/* Follows a pointer into the pool. No byte is read twice, which ends a cycle.
 */
static const void *inPool(Reading *R, const void *Pointer, uint64_t Bytes) {
  uint64_t Offset = (uintptr_t)Pointer - R->PoolAddress;
  if (!Pointer || R->Error)
    return NULL;
  if (Offset % 8 || Offset > R->PoolSize || Bytes > R->PoolSize - Offset ||
      Bytes > R->PoolSize - R->PoolBytesRead) {
    R->Error = EILSEQ;
    return NULL;
  }
  R->PoolBytesRead += Bytes;
  return R->Pool + Offset;
}

/* Returns its data, or null if there is no image. */
static uint64_t *addOwnRecord(const struct Walk *W, const Source *S,
                              uint32_t Flags, uint64_t Words) {
  if (!W->Of->Image)
    return NULL;
  uint64_t *Data = __flowkeep_add_record(
      W->Of->Image,
      (Record){(uint32_t)S->Kind, Flags, S->DescriptorWords, Words},
      W->Unit->Descriptors + S->DescriptorOffset);
  if (!Data)
    W->Of->Error = ENOMEM;
  return Data;
}

static void readCounters(struct Walk *W, const Source *S) {
  if (W->Of->Image)
    __flowkeep_expect(W->Of->Image, 8 * (S->DescriptorWords + S->Size));
  uint64_t *Data = addOwnRecord(W, S, 0, S->Size);
  for (uint64_t I = 0; I != S->Size; ++I) {
    uint64_t Count = take(W->Of, &W->Unit->Data[S->DataOffset + I]);
    if (Data)
      Data[I] = Count;
  }
  W->Edges = S;
  W->EdgesAt = Data ? (size_t)((char *)Data - W->Of->Image->Bytes) : 0;
}

static void readNode(struct Walk *W, const Source *S, const Node *Own,
                     int IsRoot) {
  struct FlowKeepBuffer *Image = W->Of->Image;
  const uint64_t *Counts = (const uint64_t *)(Own + 1) + S->NumSlots;
  W->Entries.Size = 0;
  for (uint64_t I = 0; I != S->Size; ++I) {
    const uint64_t Count = take(W->Of, &Counts[I]);
    if (!Count || !Image)
      continue;
    appendEntry(W->Of, &W->Entries, (Entry){I, Count});
    if (I < S->NumEdgeCounters)
      ((uint64_t *)(Image->Bytes +
                    W->EdgesAt))[S->EdgeOffset - W->Edges->DataOffset + I] +=
          Count;
  }
  uint64_t Context[1 + FlowKeepContextDepth] = {Own->Key - 1};
  uint64_t Depth = 0;
  for (; Depth != FlowKeepContextDepth && Own->Calls[Depth]; ++Depth)
    Context[1 + Depth] = Own->Calls[Depth];
  if (Image &&
      !__flowkeep_add_packed(
          Image,
          IsRoot ? (Record){FlowKeepRootRecord, 0, S->DescriptorWords, 0}
                 : (Record){FlowKeepContextRecord, 0, 1 + Depth, 0},
          IsRoot ? W->Unit->Descriptors + S->DescriptorOffset : Context,
          S->Size, &W->Entries))
    W->Of->Error = ENOMEM;
}

static int hasRun(const Source *S, const Node *Own) {
  const uint64_t *Counts = (const uint64_t *)(Own + 1) + S->NumSlots;
  for (uint64_t I = 0; I != S->Size; ++I)
    if (__atomic_load_n(&Counts[I], __ATOMIC_RELAXED))
      return 1;
  return 0;
}

/* The root's record describes the others, so it is written if any of them is.
 */
static void readNodes(struct Walk *W, const Source *S) {
  const Node *Root = (const Node *)(W->Unit->Data + S->DataOffset);
  int HasRoot = 0;
  for (const Node *Own = Root; Own;
       Own = inPool(W->Of, __atomic_load_n(&Own->Next, __ATOMIC_ACQUIRE),
                    8 * (NodeWords + S->NumSlots + S->Size))) {
    if (!hasRun(S, Own))
      continue;
    if (!HasRoot++)
      readNode(W, S, Root, 1);
    if (Own != Root)
      readNode(W, S, Own, 0);
  }
}

static void gather(struct Walk *W, uint64_t Key, uint64_t Count) {
  W->Total += Count;
  if (Count && W->Of->Image)
    appendEntry(W->Of, &W->Entries, (Entry){Key, Count});
}

static void gatherSlot(struct Walk *W, const Source *S, const Entry *Slot) {
  uint64_t Count = take(W->Of, &Slot->Count);
  if (!Count)
    return;
  uint64_t Key =
      __atomic_load_n(&Slot->Key, __ATOMIC_RELAXED) ^ FLOWKEEP_KEY_MASK;
  if (S->Storage == FlowKeepAddressTable)
    Key = __flowkeep_target_key(W->Of->Targets, W->Of->NumTargets, Key);
  if (S->Storage == FlowKeepAddressTable && !(Key & FLOWKEEP_TARGET_BIT))
    W->Total += Count;
  else if (S->Storage != FlowKeepPathTable || Key != FLOWKEEP_NO_PATH)
    gather(W, Key, Count);
}

static void gatherTable(struct Walk *W, const Source *S,
                        const struct FlowKeepTable *Table) {
  const int IsPooled = S->Storage != FlowKeepPathTable;
  W->Total += take(W->Of, &Table->Lost);
  for (const struct FlowKeepSegment *Next =
           __atomic_load_n(&Table->Newest, __ATOMIC_ACQUIRE);
       Next;) {
    const struct FlowKeepSegment *Own =
        IsPooled ? inPool(W->Of, Next, sizeof *Own) : Next;
    uint64_t Size = Own ? Own->Mask + (uint64_t)1 : 0;
    if (!Own || (IsPooled && !inPool(W->Of, Next + 1, Size * sizeof(Entry))))
      return;
    for (uint64_t I = 0; I != Size; ++I)
      gatherSlot(W, S, (const Entry *)(Own + 1) + I);
    Next = Own->Older;
  }
}

static void readSparse(struct Walk *W, const Source *S) {
  const struct FlowKeepUnit *Unit = W->Unit;
  const int IsMissing = S->Storage == FlowKeepPathTable && !Unit->PathTables;
  W->Entries.Size = W->Total = 0;
  if (S->Storage == FlowKeepArray)
    for (uint64_t I = 0; I != S->Size; ++I)
      gather(W, I, take(W->Of, &Unit->Data[S->DataOffset + I]));
  else if (S->Storage != FlowKeepPathTable)
    gatherTable(W, S,
                (const struct FlowKeepTable *)(Unit->Data + S->DataOffset));
  else if (!IsMissing)
    gatherTable(W, S, &Unit->PathTables[S->DataOffset / FlowKeepTableWords]);
  if (!W->Total && !IsMissing)
    return;
  uint64_t *Data =
      addOwnRecord(W, S, FlowKeepSparse | (IsMissing ? FlowKeepInexact : 0),
                   1 + (W->Entries.Size / 4));
  if (!Data)
    return;
  *Data = W->Total;
  if (W->Entries.Size)
    memcpy(Data + 1, W->Entries.Bytes, W->Entries.Size);
}

static int fits(uint64_t Offset, uint64_t Size, uint64_t Limit) {
  return Offset <= Limit && Size <= Limit - Offset;
}

static int isSound(const struct Walk *W, const Source *S) {
  const uint64_t Limit = W->Unit->DataWords;
  if (!fits(S->DescriptorOffset, S->DescriptorWords,
            W->Unit->DescriptorWords) ||
      S->Kind == FlowKeepIndexRecord || S->Kind >= FlowKeepNumKinds)
    return 0;
  if (S->Storage == FlowKeepCounters || S->Storage == FlowKeepArray)
    return fits(S->DataOffset, S->Size, Limit);
  if (S->Storage != FlowKeepNodes)
    return S->Storage == FlowKeepPathTable ||
           fits(S->DataOffset, FlowKeepTableWords, Limit);
  return fits(S->NumSlots, S->Size, Limit) &&
         fits(S->DataOffset, NodeWords + S->NumSlots + S->Size, Limit) &&
         W->Edges &&
         fits(S->EdgeOffset - W->Edges->DataOffset, S->NumEdgeCounters,
              W->Edges->Size);
}

void __flowkeep_read_unit(Reading *R, const struct FlowKeepUnit *Unit) {
  struct Walk W = {.Of = R, .Unit = Unit};
  for (uint64_t I = 0; I != Unit->NumSources && !R->Error; ++I) {
    const Source *S = &Unit->Sources[I];
    if (!(R->Parts & (S->Storage == FlowKeepPathTable ? FlowKeepPathTables
                                                      : FlowKeepMappedCounts)))
      continue;
    if (!isSound(&W, S))
      R->Error = EILSEQ;
    else if (S->Storage == FlowKeepCounters)
      readCounters(&W, S);
    else if (S->Storage == FlowKeepNodes)
      readNodes(&W, S);
    else
      readSparse(&W, S);
  }
  __flowkeep_free(&W.Entries);
}

void __flowkeep_read_deposits(Reading *R, const uint64_t *List) {
  enum { Header = sizeof(struct FlowKeepFileHeader) };
  // NOLINTBEGIN(performance-no-int-to-ptr)
  for (uintptr_t At = __atomic_load_n(List, __ATOMIC_ACQUIRE); At;) {
    const struct FlowKeepDeposit *Own = inPool(R, (void *)At, sizeof *Own);
    const char *Bytes =
        Own ? inPool(R, (void *)(At + sizeof *Own), Own->Bytes) : NULL;
    if (!Bytes)
      return;
    At = Own->Older;
    if (!take(R, &Own->IsPresent) || !R->Image)
      continue;
    if (!__flowkeep_is_sound(Bytes, Own->Bytes)) {
      R->Error = EILSEQ;
      return;
    }
    const size_t Skipped = R->Image->Size ? Header : 0;
    if (!__flowkeep_append(R->Image, Bytes + Skipped, Own->Bytes - Skipped))
      R->Error = ENOMEM;
  }
  // NOLINTEND(performance-no-int-to-ptr)
}
