#include "Profile/Table.h"
#include "Profile/Arena.h"

_Static_assert(sizeof(struct FlowKeepTable) ==
                   sizeof(uint64_t) * FlowKeepTableWords,
               "instrumented code reserves just this much");

/* Sizes of segments, as powers of two. */
enum { FirstBits = 4, GrowthBits = 2, ValueBits = 12, PathBits = 30 };
enum { MaxProbes = 16 };

static int grow(struct FlowKeepTable *Table, struct FlowKeepSegment *Full,
                unsigned MaxBits) {
  unsigned Bits = Full ? 64 - Full->Shift + GrowthBits : FirstBits;
  struct FlowKeepSegment *New =
      Bits > MaxBits
          ? NULL
          : __flowkeep_allocate(sizeof *New + (sizeof *New->Slots << Bits));
  if (!New)
    return 0;
  New->Older = Full;
  New->Shift = 64 - Bits;
  /* Below its last size a table stays sparse, so that one probe is enough. */
  New->Room = Bits == MaxBits ? UINT32_MAX : 1U << (Bits - (Bits < 16 ? 2 : 1));
  __atomic_compare_exchange_n(&Table->Newest, &Full, New, 0, __ATOMIC_RELEASE,
                              __ATOMIC_RELAXED);
  return 1;
}

static inline uint64_t homeOf(const struct FlowKeepSegment *Segment,
                              uint64_t Key) {
  return (Key * 0x9e3779b97f4a7c15U) >> Segment->Shift;
}

/* Returns the slot of Key, or null; and then the rarest one that it tried. */
static struct FlowKeepEntry *claim(struct FlowKeepSegment *Segment,
                                   uint64_t Key,
                                   struct FlowKeepEntry **Rarest) {
  for (uint64_t Probe = 0; Probe != MaxProbes; ++Probe) {
    struct FlowKeepEntry *Slot =
        &Segment->Slots[(homeOf(Segment, Key) + Probe) &
                        (flowkeepSlots(Segment) - 1)];
    uint64_t Found = __atomic_load_n(&Slot->Key, __ATOMIC_RELAXED);
    if (!Found) {
      uint32_t Room = __atomic_load_n(&Segment->Room, __ATOMIC_RELAXED);
      if (!Room)
        return NULL;
      __atomic_store_n(&Segment->Room, Room - 1, __ATOMIC_RELAXED);
      if (__atomic_compare_exchange_n(&Slot->Key, &Found, Key, 0,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return Slot;
    }
    if (Found == Key)
      return Slot;
    if (!*Rarest || Slot->Count < (*Rarest)->Count)
      *Rarest = Slot;
  }
  return NULL;
}

__attribute__((noinline)) static void
countSlowly(struct FlowKeepTable *Table, uint64_t Key, unsigned MaxBits) {
  struct FlowKeepEntry *Rarest = NULL;
  while (Key) {
    struct FlowKeepSegment *Segment =
        __atomic_load_n(&Table->Newest, __ATOMIC_ACQUIRE);
    struct FlowKeepEntry *Slot = Segment ? claim(Segment, Key, &Rarest) : NULL;
    if (Slot) {
      __atomic_fetch_add(&Slot->Count, 1, __ATOMIC_RELAXED);
      return;
    }
    if (!grow(Table, Segment, MaxBits))
      break;
    Rarest = NULL;
  }
  /* A key that turns hot late must still get in. It pushes out the rarest, with
     a chance of one in that key's count. */
  uint64_t Lost = __atomic_add_fetch(&Table->Lost, 1, __ATOMIC_RELAXED);
  uint64_t Count =
      Rarest ? __atomic_load_n(&Rarest->Count, __ATOMIC_RELAXED) : 0;
  if (Count && ((Lost * 0x9e3779b97f4a7c15U) >> 32) % Count == 0) {
    __atomic_store_n(&Rarest->Key, Key, __ATOMIC_RELAXED);
    __atomic_fetch_add(
        &Table->Lost,
        __atomic_exchange_n(&Rarest->Count, 1, __ATOMIC_RELAXED) - 1,
        __ATOMIC_RELAXED);
  }
}

static inline void count(struct FlowKeepTable *Table, uint64_t Key,
                         unsigned MaxBits, int IsAtomic) {
  struct FlowKeepSegment *Segment =
      __atomic_load_n(&Table->Newest, __ATOMIC_ACQUIRE);
  Key ^= FLOWKEEP_KEY_MASK;
  if (__builtin_expect(Segment != NULL, 1)) {
    struct FlowKeepEntry *Slot = &Segment->Slots[homeOf(Segment, Key)];
    if (__builtin_expect(Slot->Key == Key && Key, 1)) {
      if (IsAtomic)
        __atomic_fetch_add(&Slot->Count, 1, __ATOMIC_RELAXED);
      else
        ++Slot->Count;
      return;
    }
  }
  countSlowly(Table, Key, MaxBits);
}

void __flowkeep_path(struct FlowKeepTable *Table, uint64_t Number) {
  count(Table, Number, PathBits, 0);
}
void __flowkeep_path_atomic(struct FlowKeepTable *Table, uint64_t Number) {
  count(Table, Number, PathBits, 1);
}
void __flowkeep_value(struct FlowKeepTable *Table, uint64_t Value) {
  count(Table, Value, ValueBits, 0);
}
void __flowkeep_value_atomic(struct FlowKeepTable *Table, uint64_t Value) {
  count(Table, Value, ValueBits, 1);
}
