/* Adds profiles up, in memory. The runtime and `flowkeep merge` share this. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_IMAGE_H
#define FLOWKEEP_RUNTIME_FORMAT_IMAGE_H

#include "Format/Buffer.h"
#include "Format/ProfileFormat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Appends a record whose header and descriptor are given, and returns its data.
   For an image that is only combined, entries may be in any order and repeat,
   and the second half of them and the checksums are not needed. */
uint64_t *__flowkeep_add_record(struct FlowKeepBuffer *Image,
                                struct FlowKeepRecordHeader Header,
                                const void *Descriptor);

/* The same for a packed record of Size counters, which it fills in. Entries has
   each index whose count is not zero, in order. Returns whether there was room.
 */
int __flowkeep_add_packed(struct FlowKeepBuffer *Image,
                          struct FlowKeepRecordHeader Header,
                          const void *Descriptor, uint64_t Size,
                          const struct FlowKeepBuffer *Entries);

/* Appends such entries for a record that is packed or dense. Returns 0, ENOMEM
   or EILSEQ. */
int __flowkeep_unpack(const struct FlowKeepRecordHeader *Record,
                      struct FlowKeepBuffer *Entries);

/* Whether this is a whole profile, with every checksum right. */
int __flowkeep_is_sound(const char *Bytes, size_t Size);

/* Replaces Sum, which may be empty, with Sum + Weight * the image at Bytes. The
   result has no index, and does not depend on the order of additions. Returns
   0, ENOMEM, EOVERFLOW or EILSEQ, and then leaves Sum as it was. */
int __flowkeep_combine(struct FlowKeepBuffer *Sum, const char *Bytes,
                       size_t Size, uint64_t Weight);

/* Sets FlowKeepInexact on each record of an image that is only combined. */
void __flowkeep_mark_inexact(struct FlowKeepBuffer *Image);

/* A sum of many images, in time that is linear in their size. It starts as all
   zeros. Each of these calls returns what __flowkeep_combine() does. */
struct FlowKeepSum {
  struct FlowKeepBuffer Total;
  /* Records that wait until there are as many bytes of them. */
  struct FlowKeepBuffer Waiting;
};
int __flowkeep_add_to_sum(struct FlowKeepSum *Sum, const char *Bytes,
                          size_t Size);
/* After this, Total has everything. */
int __flowkeep_finish_sum(struct FlowKeepSum *Sum);
void __flowkeep_free_sum(struct FlowKeepSum *Sum);

#ifdef __cplusplus
}
#endif

#endif
