#include "Trace/Catalog.h"
#include "Common/Output.h"
#include "Format/Buffer.h"
#include <string.h>

static struct FlowKeepListing Nothing;
struct FlowKeepCatalog __flowkeep_catalog = {&Nothing, 0, 0};

static int makeRoom(void) {
  static struct FlowKeepBuffer Memory;
  const struct FlowKeepCatalog Old = __flowkeep_catalog;
  if (4 * (Old.NumTables + 1) <= Old.Mask)
    return 1;
  struct FlowKeepBuffer Larger = {0};
  struct FlowKeepCatalog New = {NULL, (4 * Old.Mask) | 255, Old.NumTables};
  New.Slots = __flowkeep_grow(&Larger, (New.Mask + 1) * sizeof *New.Slots);
  if (!New.Slots)
    return 0;
  for (uint64_t I = 0; I <= Old.Mask; ++I)
    if (Old.Slots[I].Key)
      *flowkeepListing(&New, Old.Slots[I].Key) = Old.Slots[I];
  __flowkeep_catalog = New;
  __flowkeep_free(&Memory);
  Memory = Larger;
  return 1;
}

struct Copy {
  struct Copy *Next;
  struct FlowKeepBuffer Memory;
};
static struct Copy *Queue;

static void complain(const char *Cause) {
  __flowkeep_complain("the trace",
                      "some sites will be missing or wrong: ", Cause);
}

void __flowkeep_queue_tables(const char *Start, const char *End) {
  if (Start == End)
    return;
  struct FlowKeepBuffer Memory = {0};
  struct Copy *New =
      __flowkeep_grow(&Memory, sizeof *New + (size_t)(End - Start));
  if (!New) {
    complain("out of memory");
    return;
  }
  *New = (struct Copy){__atomic_load_n(&Queue, __ATOMIC_RELAXED), Memory};
  memcpy(New + 1, Start, (size_t)(End - Start));
  while (!__atomic_compare_exchange_n(&Queue, &New->Next, New, 0,
                                      __ATOMIC_RELEASE, __ATOMIC_RELAXED))
    ;
}

/* Returns whether it is new. */
static int list(const struct FlowKeepSiteTable *Table) {
  if (!makeRoom()) {
    complain("out of memory");
    return 0;
  }
  struct FlowKeepListing *Slot =
      flowkeepListing(&__flowkeep_catalog, Table->Key);
  if (!Slot->Key) {
    *Slot = (struct FlowKeepListing){.Key = Table->Key, .Table = Table};
    ++__flowkeep_catalog.NumTables;
    return 1;
  }
  if (Slot->Table->Bytes != Table->Bytes ||
      memcmp(Slot->Table, Table, Table->Bytes) != 0)
    complain("two functions have the same hash");
  return 0;
}

void __flowkeep_list_tables(void) {
  for (struct Copy *Each = __atomic_exchange_n(&Queue, NULL, __ATOMIC_ACQUIRE);
       Each;) {
    struct Copy Own = *Each;
    int IsNeeded = 0;
    for (const char *At = (const char *)(Each + 1);
         At < Own.Memory.Bytes + Own.Memory.Size;) {
      const struct FlowKeepSiteTable *Table = (const void *)At;
      /* The linker may have left padding. */
      IsNeeded |= Table->Key && list(Table);
      At += Table->Key ? Table->Bytes : sizeof Table->Key;
    }
    if (!IsNeeded)
      __flowkeep_free(&Own.Memory);
    Each = Own.Next;
  }
}
