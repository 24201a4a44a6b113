/* Packs a row of changes, each into as few bytes as it needs. */

#ifndef FLOWKEEP_RUNTIME_TRACE_PACK_H
#define FLOWKEEP_RUNTIME_TRACE_PACK_H

#include <stddef.h>
#include <stdint.h>

/* The most that Count changes take, with room for writes that overshoot. */
#define FLOWKEEP_PACKED_BYTES(Count) (32 + (9 * (Count)))

/* Writes the contents of a chunk of groups, and returns their size. Changes has
   room for one more. */
size_t __flowkeep_pack(uint64_t *Changes, size_t Count, char *Chunk);

#endif
