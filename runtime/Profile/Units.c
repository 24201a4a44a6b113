#include "Profile/Units.h"
#include "Profile/Table.h"
#include <errno.h>

/* glibc clears this when the process starts a thread. */
extern char __libc_single_threaded __attribute__((weak, visibility("default")));

/* A counter that is zero is not written, so that its page stays shared. */
static uint64_t
take(uint64_t *Counter) { // NOLINT(readability-non-const-parameter)
  return __atomic_load_n(Counter, __ATOMIC_RELAXED)
             ? __atomic_exchange_n(Counter, 0, __ATOMIC_RELAXED)
             : 0;
}

struct Gathered {
  struct FlowKeepBuffer Entries;
  uint64_t Total;
};

/* An entry for which there is no memory stays in the total. */
static void gather(struct Gathered *All, uint64_t Key, uint64_t Count) {
  All->Total += Count;
  struct FlowKeepEntry *Entry =
      Count ? __flowkeep_grow(&All->Entries, sizeof *Entry) : NULL;
  if (Entry)
    *Entry = (struct FlowKeepEntry){Key, Count};
}

static void gatherTable(struct Gathered *All, struct FlowKeepTable *Table,
                        const struct FlowKeepSource *Source) {
  All->Total += take(&Table->Lost);
  for (struct FlowKeepSegment *Segment =
           __atomic_load_n(&Table->Newest, __ATOMIC_ACQUIRE);
       Segment; Segment = Segment->Older)
    for (uint64_t I = 0; I != flowkeepSlots(Segment); ++I) {
      uint64_t Count = take(&Segment->Slots[I].Count);
      uint64_t Key = Segment->Slots[I].Key ^ FLOWKEEP_KEY_MASK;
      if (Source->Storage == FlowKeepAddressTable &&
          !(Key & FLOWKEEP_TARGET_BIT))
        All->Total += Count;
      else if (Source->Kind != FlowKeepPathRecord || Key != FLOWKEEP_NO_PATH)
        gather(All, Key, Count);
    }
}

static struct FlowKeepRecordHeader
headerOf(const struct FlowKeepUnit *Unit, const struct FlowKeepSource *Source) {
  int HasThreads = &__libc_single_threaded && !__libc_single_threaded;
  return (struct FlowKeepRecordHeader){
      (uint32_t)Source->Kind,
      HasThreads && !Unit->IsAtomic ? FlowKeepMayHaveRaced : 0,
      Source->DescriptorWords, Source->Size};
}

static int isZero(const uint64_t *Counts, uint64_t Size) {
  for (uint64_t I = 0; I != Size; ++I)
    if (Counts[I])
      return 0;
  return 1;
}

static int drainNode(const struct FlowKeepUnit *Unit,
                     const struct FlowKeepSource *Source,
                     struct FlowKeepNode *Node, struct FlowKeepBuffer *Image) {
  struct FlowKeepRecordHeader Header = headerOf(Unit, Source);
  const uint64_t *Descriptor = Unit->Descriptors + Source->DescriptorOffset;
  uint64_t Context[1 + FlowKeepContextDepth] = {Node->Key - 1};
  if (Node->Calls[0]) {
    Header.Kind = FlowKeepContextRecord;
    Header.DescriptorWords = 1;
    Descriptor = Context;
    for (int I = 0; I != FlowKeepContextDepth && Node->Calls[I]; ++I)
      Context[Header.DescriptorWords++] = Node->Calls[I];
  }
  uint64_t *Data =
      Image ? __flowkeep_add_record(Image, Header, Descriptor) : NULL;
  if (Image && !Data)
    return ENOMEM;
  uint64_t *Counts = (uint64_t *)(Node + 1) + Source->NumSlots;
  for (uint64_t I = 0; I != Source->Size; ++I) {
    uint64_t Count = take(&Counts[I]);
    if (Data)
      Data[I] = Count;
    if (I < Source->NumEdgeCounters)
      Unit->Data[Source->EdgeOffset + I] += Count;
  }
  return 0;
}

/* The root's record describes the others, so it is written if any of them is.
 */
static int drainNodes(const struct FlowKeepUnit *Unit,
                      const struct FlowKeepSource *Source,
                      struct FlowKeepBuffer *Image) {
  struct FlowKeepNode *Root =
      (struct FlowKeepNode *)(Unit->Data + Source->DataOffset);
  int Error = 0, HasRoot = 0;
  for (struct FlowKeepNode *Node = Root; Node && !Error;
       Node = __atomic_load_n(&Node->Next, __ATOMIC_ACQUIRE)) {
    if (isZero((uint64_t *)(Node + 1) + Source->NumSlots, Source->Size))
      continue;
    if (!HasRoot++ && Node != Root)
      Error = drainNode(Unit, Source, Root, Image);
    if (!Error)
      Error = drainNode(Unit, Source, Node, Image);
  }
  return Error;
}

static int drainSource(const struct FlowKeepUnit *Unit,
                       const struct FlowKeepSource *Source,
                       struct Gathered *All, struct FlowKeepBuffer *Image) {
  uint64_t *Counts = Unit->Data + Source->DataOffset;
  struct FlowKeepRecordHeader Header = headerOf(Unit, Source);
  const uint64_t *Descriptor = Unit->Descriptors + Source->DescriptorOffset;
  if (Source->Storage == FlowKeepCounters) {
    uint64_t *Data =
        Image ? __flowkeep_add_record(Image, Header, Descriptor) : NULL;
    for (uint64_t I = 0; I != Source->Size; ++I) {
      uint64_t Count = take(&Counts[I]);
      if (Data)
        Data[I] = Count;
    }
    return Image && !Data ? ENOMEM : 0;
  }

  All->Entries.Size = All->Total = 0;
  if (Source->Storage != FlowKeepArray)
    gatherTable(All, (struct FlowKeepTable *)Counts, Source);
  else
    for (uint64_t I = 0; I != Source->Size; ++I)
      if (Counts[I])
        gather(All, I, take(&Counts[I]));
  if (!Image || !All->Total)
    return 0;
  Header.Flags |= FlowKeepSparse;
  Header.DataWords = 1 + (All->Entries.Size / 4);
  uint64_t *Data = __flowkeep_add_record(Image, Header, Descriptor);
  if (!Data)
    return ENOMEM;
  *Data = All->Total;
  if (All->Entries.Size)
    __builtin_memcpy(Data + 1, All->Entries.Bytes, All->Entries.Size);
  return 0;
}

static int isIdle(const struct FlowKeepUnit *Unit,
                  const struct FlowKeepSource *Source) {
  return Source->Storage == FlowKeepCounters &&
         isZero(Unit->Data + Source->DataOffset, Source->Size);
}

int __flowkeep_drain(const struct FlowKeepUnit *Units,
                     struct FlowKeepBuffer *Image, int SkipsIdle) {
  struct Gathered All = {0};
  int Error = 0;
  /* From the last, since the edge record comes before the nodes that add to it.
   */
  for (const struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
    for (uint64_t I = Unit->NumSources; I-- && !Error;)
      if (Unit->Sources[I].Storage == FlowKeepNodes)
        Error = drainNodes(Unit, &Unit->Sources[I], Image);
      else if (!SkipsIdle || !isIdle(Unit, &Unit->Sources[I]))
        Error = drainSource(Unit, &Unit->Sources[I], &All, Image);
  __flowkeep_free(&All.Entries);
  return Error;
}

static uint64_t keyOf(uint64_t Address, const struct FlowKeepUnit *Owners) {
  for (const struct FlowKeepUnit *Unit = Owners; Unit; Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumTargets; ++I)
      if ((uintptr_t)Unit->Targets[I].Address == Address)
        return Unit->Targets[I].Key;
  return Address;
}

static void nameTable(struct FlowKeepTable *Table,
                      const struct FlowKeepUnit *Owners) {
  for (struct FlowKeepSegment *Segment =
           __atomic_load_n(&Table->Newest, __ATOMIC_ACQUIRE);
       Segment; Segment = Segment->Older)
    for (uint64_t I = 0; I != flowkeepSlots(Segment); ++I) {
      struct FlowKeepEntry *Slot = &Segment->Slots[I];
      uint64_t Key = Slot->Key ^ FLOWKEEP_KEY_MASK;
      if (Slot->Count && !(Key & FLOWKEEP_TARGET_BIT))
        __atomic_store_n(&Slot->Key, keyOf(Key, Owners) ^ FLOWKEEP_KEY_MASK,
                         __ATOMIC_RELAXED);
    }
}

void __flowkeep_name_targets(const struct FlowKeepUnit *Units,
                             const struct FlowKeepUnit *Owners) {
  for (const struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumSources; ++I)
      if (Unit->Sources[I].Storage == FlowKeepAddressTable)
        nameTable(
            (struct FlowKeepTable *)(Unit->Data + Unit->Sources[I].DataOffset),
            Owners);
}
