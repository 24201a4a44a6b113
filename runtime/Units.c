#include "Units.h"
#include "Table.h"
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

static int drainSource(const struct FlowKeepUnit *Unit,
                       const struct FlowKeepSource *Source,
                       struct Gathered *All, struct FlowKeepBuffer *Image) {
  uint64_t *Counts = Unit->Data + Source->DataOffset;
  int HasThreads = &__libc_single_threaded && !__libc_single_threaded;
  struct FlowKeepRecordHeader Header = {
      (uint32_t)Source->Kind,
      HasThreads && !Unit->IsAtomic ? FlowKeepMayHaveRaced : 0,
      Source->DescriptorWords, Source->Size};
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
  if (Source->Storage != FlowKeepCounters)
    return 0;
  for (uint64_t I = 0; I != Source->Size; ++I)
    if (Unit->Data[Source->DataOffset + I])
      return 0;
  return 1;
}

int __flowkeep_drain(const struct FlowKeepUnit *Units,
                     struct FlowKeepBuffer *Image, int SkipsIdle) {
  struct Gathered All = {0};
  int Error = 0;
  for (const struct FlowKeepUnit *Unit = Units; Unit; Unit = Unit->Next)
    for (uint64_t I = 0; I != Unit->NumSources && !Error; ++I)
      if (!SkipsIdle || !isIdle(Unit, &Unit->Sources[I]))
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
