/* The tables of sites, by key. They are copies, since a library may be unloaded
   while its groups are still in a buffer. */

#ifndef FLOWKEEP_RUNTIME_TRACE_CATALOG_H
#define FLOWKEEP_RUNTIME_TRACE_CATALOG_H

#include "Format/TraceFormat.h"

struct FlowKeepListing {
  uint64_t Key;
  const struct FlowKeepSiteTable *Table;
  /* Once the table has been used: the numbers of its first place and site. */
  uint32_t FirstPlace;
  uint32_t FirstSite;
  int IsUsed;
};

/* Open addressing, at most a quarter full. */
struct FlowKeepCatalog {
  struct FlowKeepListing *Slots;
  uint64_t Mask;
  uint64_t NumTables;
};
extern struct FlowKeepCatalog __flowkeep_catalog;

/* Copies the tables of an executable or library. It takes no lock. */
void __flowkeep_queue_tables(const char *Start, const char *End);
/* Puts those in the catalog. */
void __flowkeep_list_tables(void);

/* The slot that has Key, or else an empty one. */
static inline struct FlowKeepListing *
flowkeepListing(const struct FlowKeepCatalog *Catalog, uint64_t Key) {
  uint64_t At = Key & Catalog->Mask;
  while (Catalog->Slots[At].Key != Key && Catalog->Slots[At].Key)
    At = (At + 1) & Catalog->Mask;
  return &Catalog->Slots[At];
}

#endif
