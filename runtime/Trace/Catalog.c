#include "Trace/Catalog.h"
#include "Buffer.h"
#include <errno.h>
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

int __flowkeep_add_tables(const char *Start, const char *End) {
  /* It is made when a table is new, and then kept for good. */
  struct FlowKeepBuffer Copy = {0};
  int Error = 0;
  for (const char *At = Start; At < End;) {
    const struct FlowKeepSiteTable *Table = (const void *)At;
    /* The linker may have left padding. */
    if (!Table->Key) {
      At += sizeof Table->Key;
      continue;
    }
    if (!makeRoom())
      return ENOMEM;
    struct FlowKeepListing *Slot =
        flowkeepListing(&__flowkeep_catalog, Table->Key);
    if (!Slot->Key) {
      if (!Copy.Bytes && !__flowkeep_grow(&Copy, (size_t)(End - Start)))
        return ENOMEM;
      Slot->Table = memcpy(Copy.Bytes + (At - Start), At, Table->Bytes);
      Slot->Key = Table->Key;
      ++__flowkeep_catalog.NumTables;
    } else if (Slot->Table->Bytes != Table->Bytes ||
               memcmp(Slot->Table, Table, Table->Bytes) != 0) {
      Error = EEXIST;
    }
    At += Table->Bytes;
  }
  return Error;
}
