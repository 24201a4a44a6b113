/* How a program holds its counts while it runs, and how they become records.
   Instrumented code, the runtime and the reader of side files share this. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_COUNTERS_H
#define FLOWKEEP_RUNTIME_FORMAT_COUNTERS_H

#include "Format/Buffer.h"
#include "Format/ProfileFormat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A pointer takes a whole word on every target, so that a side file from one
   can be read on another. */
#define FLOWKEEP_WORD __attribute__((aligned(8)))

/* How the data of a record is held. */
enum {
  FlowKeepCounters,     /* Size words, as in the file. */
  FlowKeepArray,        /* Size counts, whose keys are their indices. */
  FlowKeepValueTable,   /* A hash table, in FlowKeepTableWords. */
  FlowKeepAddressTable, /* The same, with the addresses of functions as keys. */
  FlowKeepNodes,        /* A root node, with Size counters. */
  FlowKeepPathTable     /* A hash table among the unit's PathTables. */
};
enum { FlowKeepTableWords = 2 };

/* Offsets are in words. */
struct FlowKeepSource {
  uint64_t Kind;
  uint64_t Storage;
  uint64_t DescriptorOffset;
  uint64_t DescriptorWords;
  uint64_t DataOffset;
  uint64_t Size;
  /* Of nodes. Their first counters are also added to the edge record's. */
  uint64_t NumSlots;
  uint64_t NumEdgeCounters;
  uint64_t EdgeOffset;
};

/* What a function counts in, for one chain of calls. It is followed by a slot
   for each of its own calls, with the node that the callee last used, and then
   by its counters. */
struct FlowKeepNode {
  /* It takes increments that are not wanted. */
  uint64_t Unused;
  /* The function's node for no calls, which heads a list of all its others. */
  FLOWKEEP_WORD struct FlowKeepNode *Root;
  FLOWKEEP_WORD struct FlowKeepNode *Next;
  FLOWKEEP_WORD struct FlowKeepNode *InBucket;
  /* Innermost first: a caller's key plus the number of its slot, or zero. */
  FLOWKEEP_WORD uint64_t Calls[FlowKeepContextDepth];
  /* The function's, a multiple of FlowKeepMaxSlots, plus one. */
  uint64_t Key;
};

/* A hash table takes no lock, so threads and signal handlers cannot break it,
   and an entry never moves: a full segment stays as it is, and counting goes on
   in a larger one. */
struct FlowKeepSegment {
  FLOWKEEP_WORD struct FlowKeepSegment *Older;
  /* The number of slots that follow, less one. */
  FLOWKEEP_WORD uint32_t Mask;
  uint32_t Room;
};

struct FlowKeepTable {
  FLOWKEEP_WORD struct FlowKeepSegment *Newest;
  /* What found no slot. */
  FLOWKEEP_WORD uint64_t Lost;
};

/* A key is stored inverted by this, so that zero is a free slot. */
#define FLOWKEEP_KEY_MASK 0x6a09e667f3bcc908U

/* A table of paths ignores this number. */
#define FLOWKEEP_NO_PATH UINT64_MAX

/* The linker gathers these in a section. The runtime gives them all to one
 * unit.
 */
#define FLOWKEEP_TARGET_SECTION "flowkeep_targets"
struct FlowKeepTarget {
  const void *Address;
  uint64_t Key;
};

/* What a shared library allocates comes from an array, so that unloading frees
   it. The pool for nodes and values is followed by room for path tables. */
enum {
  FlowKeepLibraryPoolSize = 32 << 20,
  FlowKeepLibraryPathsSize = 16 << 20
};

/* One instrumented module. */
struct FlowKeepUnit {
  uint64_t NumSources;
  uint64_t NumTargets;
  uint64_t DescriptorWords;
  /* Data fills whole pages, so that a side file can be mapped over it. */
  uint64_t DataWords;
  struct FlowKeepUnit *Next;
  const uint64_t *Descriptors;
  uint64_t *Data;
  const struct FlowKeepSource *Sources;
  const struct FlowKeepTarget *Targets;
  /* These can grow without bound, so they are in no side file. */
  struct FlowKeepTable *PathTables;
  /* Null unless the code may be in a shared library, and allocates. */
  char *LibraryMemory;
};

/* Which of a unit's counts to read. */
enum { FlowKeepMappedCounts = 1, FlowKeepPathTables = 2 };

/* The counts of a library that could make no file, in the executable's pool. A
   whole profile follows. */
struct FlowKeepDeposit {
  uint64_t Older;
  /* It is one until the counts are taken out. */
  uint64_t IsPresent;
  uint64_t Bytes;
};

/* One reading of counters. It changes none, and other threads may go on
   counting meanwhile. */
struct FlowKeepReading {
  unsigned Parts;
  /* The pool that nodes and values lie in: where it is to be read, and where
     the program had it. */
  char *Pool;
  uint64_t PoolAddress;
  uint64_t PoolSize;
  /* The address of each function that may be a call's target, with its key for
     a count, in order. */
  const struct FlowKeepEntry *Targets;
  size_t NumTargets;
  /* It gets the records, unless it is null. */
  struct FlowKeepBuffer *Image;
  /* It gets an entry with the address and the count of each word that was read,
     unless it is null. */
  struct FlowKeepBuffer *Journal;

  /* The rest starts as zeros. */
  uint64_t PoolBytesRead;
  /* ENOMEM, or EILSEQ if a pointer or a size is impossible. */
  int Error;
};

/* If the unit's path tables are wanted and it has none, their records say that
   they are incomplete. */
void __flowkeep_read_unit(struct FlowKeepReading *Reading,
                          const struct FlowKeepUnit *Unit);

/* Reads the list of deposits whose newest address is in *List. */
void __flowkeep_read_deposits(struct FlowKeepReading *Reading,
                              const uint64_t *List);

/* Takes a count that was read out of its word, which may have grown since. */
void __flowkeep_subtract(uint64_t *Word, uint64_t Count);

/* Returns the key of the function at Address, or else Address. */
uint64_t __flowkeep_target_key(const struct FlowKeepEntry *Targets, size_t Size,
                               uint64_t Address);

#ifdef __cplusplus
}
#endif

#endif
