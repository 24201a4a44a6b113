/* Indexes a profile, so that a compile can read the part for its own functions
   alone. The runtime and `flowkeep merge` share this. docs/formats.md describes
   the index. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_INDEX_H
#define FLOWKEEP_RUNTIME_FORMAT_INDEX_H

#include "Format/Buffer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the index record for Size bytes of sound records, in an empty buffer.
   Returns 0, ENOMEM, or EILSEQ if a descriptor is malformed. */
int __flowkeep_make_index(struct FlowKeepBuffer *Index, const char *Records,
                          size_t Size);

/* Turns a sum from __flowkeep_combine() into a file of the newest version. */
int __flowkeep_add_index(struct FlowKeepBuffer *Sum);

#ifdef __cplusplus
}
#endif

#endif
