/* Memory that does not come from malloc, which the program may have replaced
   with instrumented code. */

#ifndef FLOWKEEP_RUNTIME_FORMAT_BUFFER_H
#define FLOWKEEP_RUNTIME_FORMAT_BUFFER_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroed memory straight from the system. An empty one is all null. */
struct FlowKeepBuffer {
  char *Bytes;
  size_t Size;
  size_t Capacity;
};

/* Returns room for More bytes at the end, or null. It may move the buffer. */
void *__flowkeep_grow(struct FlowKeepBuffer *Buffer, size_t More);
/* Says that at least More bytes will soon be added. */
void __flowkeep_expect(struct FlowKeepBuffer *Buffer, size_t More);
/* Returns whether there was room. */
int __flowkeep_append(struct FlowKeepBuffer *Buffer, const void *Bytes,
                      size_t Size);
void __flowkeep_free(struct FlowKeepBuffer *Buffer);

#ifdef __cplusplus
}
#endif

#endif
