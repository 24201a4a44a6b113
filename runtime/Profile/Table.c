/* Counts paths and values in hash tables. */

#include "Profile/Arena.h"
#include "Profile/Pool.h"
#include "Profile/Threads.h"

_Static_assert(sizeof(struct FlowKeepTable) ==
                   sizeof(uint64_t) * FlowKeepTableWords,
               "instrumented code reserves just this much");

/* Sizes of segments, as powers of two. */
enum { FirstBits = 4, GrowthBits = 2, ValueBits = 12, PathBits = 30 };
enum { MaxProbes = 16 };

/* As a probe does it: in one instruction, which no signal can divide. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static inline void increment(uint64_t *Count, int IsAtomic) {
#ifdef __x86_64__
  if (__builtin_expect(!IsAtomic && *__flowkeep_alone, 1)) {
    __asm__("incq %0" : "+m"(*Count));
    return;
  }
#endif
  (void)IsAtomic;
  __atomic_fetch_add(Count, 1, __ATOMIC_RELAXED);
}

static int grow(struct FlowKeepTable *Table, struct FlowKeepSegment *Full,
                unsigned MaxBits) {
  const unsigned Bits =
      Full ? (unsigned)__builtin_popcount(Full->Mask) + GrowthBits : FirstBits;
  if (Bits > MaxBits)
    return 0;
  const size_t Size = sizeof *Full + (sizeof(struct FlowKeepEntry) << Bits);
  struct FlowKeepSegment *New = MaxBits == PathBits
                                    ? __flowkeep_allocate(Size)
                                    : __flowkeep_allocate_values(Size, !Full);
  if (!New)
    return 0;
  New->Older = Full;
  New->Mask = (1U << Bits) - 1;
  /* Below its last size a table stays sparse, so that one probe is enough. */
  New->Room = Bits == MaxBits ? UINT32_MAX : 1U << (Bits - (Bits < 16 ? 2 : 1));
  __atomic_compare_exchange_n(&Table->Newest, &Full, New, 0, __ATOMIC_RELEASE,
                              __ATOMIC_RELAXED);
  return 1;
}

static inline struct FlowKeepEntry *slotFor(struct FlowKeepSegment *Segment,
                                            uint64_t Key, uint32_t Probe) {
  const uint64_t Hash = (Key * 0x9e3779b97f4a7c15U) >> 32;
  const uint64_t Home = (Hash * (Segment->Mask + (uint64_t)1)) >> 32;
  return (struct FlowKeepEntry *)(Segment + 1) +
         (Probe ? (Home + Probe) & Segment->Mask : Home);
}

/* Returns the slot of Key, or null; and then the rarest one that it tried. */
static struct FlowKeepEntry *claim(struct FlowKeepSegment *Segment,
                                   uint64_t Key,
                                   struct FlowKeepEntry **Rarest) {
  for (uint32_t Probe = 0; Probe != MaxProbes; ++Probe) {
    struct FlowKeepEntry *Slot = slotFor(Segment, Key, Probe);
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

__attribute__((noinline)) static void countSlowly(struct FlowKeepTable *Table,
                                                  uint64_t Key,
                                                  unsigned MaxBits,
                                                  int IsAtomic) {
  struct FlowKeepEntry *Rarest = NULL;
  while (Key) {
    struct FlowKeepSegment *Segment =
        __atomic_load_n(&Table->Newest, __ATOMIC_ACQUIRE);
    struct FlowKeepEntry *Slot = Segment ? claim(Segment, Key, &Rarest) : NULL;
    if (Slot) {
      increment(&Slot->Count, IsAtomic);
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
    struct FlowKeepEntry *Slot = slotFor(Segment, Key, 0);
    if (__builtin_expect(Slot->Key == Key && Key, 1)) {
      increment(&Slot->Count, IsAtomic);
      return;
    }
  }
  countSlowly(Table, Key, MaxBits, IsAtomic);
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
